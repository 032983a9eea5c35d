//! Random CEL for the policies. Now and then an operand has the wrong type, or is absent.

use fastrand::Rng;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "object.spec.litres", "object.spec.litres", "oldObject.spec.litres", "object.spec.ratio", "object.metadata.generation",
    "size(object.spec.tags)", "object.spec.ports[0].port", "object.?spec.?ratio.orValue(2)", "0", "2", "5", "40",
];
#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "object.spec.site", "oldObject.spec.site", "object.spec.?site.orValue('none')", "object.metadata.name", "object.apiVersion",
    "object.metadata.labels.tier", "object.spec.settings['a/b']", "object.status.phase", "request.operation", "request.namespace",
    "request.subResource", "request.kind.version", "request.resource.version", "request.requestKind.version", "request.options.kind",
    "request.userInfo.username", "namespaceObject.metadata.name", "namespaceObject.metadata.labels['tier']",
    "namespaceObject.status.phase", "'a'", "'gold'", "'v1'", "'UPDATE'", "'north'", "''",
];
#[rustfmt::skip]
const TESTS: &[&str] = &[
    "has(object.spec.site)", "has(object.spec.tags)", "has(object.status)", "has(object.metadata.uid)",
    "has(object.metadata.resourceVersion)", "has(object.metadata.creationTimestamp)", "has(object.metadata.generation)",
    "has(oldObject.spec)", "has(request.name)", "oldObject == null", "object == null", "namespaceObject == null",
    "object.spec.paused == true", "object.spec == oldObject.spec", "object.spec.zones == ['a', 'b']",
    "'system:masters' in request.userInfo.groups", "object.spec.ports.all(p, p.port > 80)",
    "object.spec.ports.exists(p, p.protocol == 'TCP')", "authorizer.requestResource.check('bless').allowed()",
    "authorizer.group('apps').resource('deployments').namespace('north').check('get').errored()",
    "authorizer.serviceAccount('north', object.metadata.name).path('/healthz').check('get').allowed()", "true", "false",
];
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "/spec/site", "/spec/litres", "/spec/tags", "/spec/tags/0", "/spec/tags/-", "/spec/tags/-1", "/spec/tags/2", "/spec/tags/x",
    "/spec/settings/a~1b", "/spec/ports/0/name", "/spec/extra/deep", "/spec/unknown", "/spec/ratio", "/status/phase", "spec",
];

/// What the expressions of one policy may name.
pub struct Expressions<'r> {
    pub rng: &'r mut Rng,
    pub has_params: bool,
    /// Whether `variables.number` and `variables.text` are defined by now.
    pub has_variables: bool,
}

impl Expressions<'_> {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.rng.usize(..choices.len())].to_owned()
    }

    pub fn number(&mut self) -> String {
        match self.rng.u8(..16) {
            0..3 if self.has_params => "params.spec.litres".to_owned(),
            3..6 if self.has_variables => "variables.number".to_owned(),
            6 => format!("({} {} {})", self.number(), self.pick(&["+", "-", "/"]), self.number()),
            7 if self.rng.bool() => self.pick(TEXTS),
            _ => self.pick(NUMBERS),
        }
    }

    pub fn text(&mut self) -> String {
        match self.rng.u8(..16) {
            0..3 if self.has_params => {
                self.pick(&["params.spec.site", "params.metadata.name", "params.apiVersion"])
            }
            3..6 if self.has_variables => "variables.text".to_owned(),
            6 => format!("string({})", self.number()),
            _ => self.pick(TEXTS),
        }
    }

    pub fn test(&mut self) -> String {
        match self.rng.u8(..16) {
            0..3 => format!(
                "{} {} {}",
                self.number(),
                self.pick(&["<", "<=", "!=", ">="]),
                self.number()
            ),
            3..6 => format!("{} {} {}", self.text(), self.pick(&["==", "!=", "!="]), self.text()),
            6..9 => format!("({} {} {})", self.test(), self.pick(&["||", "||", "&&"]), self.test()),
            9 => format!("!({})", self.test()),
            10 if self.has_params => "params != null".to_owned(),
            _ => self.pick(TESTS),
        }
    }

    pub fn message(&mut self) -> String {
        format!("{} + {}", self.pick(&["'it is '", "' '", "''", "'a\\n'"]), self.text())
    }

    pub fn json_patch(&mut self) -> String {
        let operations: Vec<_> = (0..self.rng.usize(1..3)).map(|_| self.operation()).collect();
        match self.rng.u8(..5) {
            0 => format!("{} ? [{}] : []", self.test(), operations.join(", ")),
            _ => format!("[{}]", operations.join(", ")),
        }
    }

    fn operation(&mut self) -> String {
        let op = self.pick(&[
            "add", "add", "add", "replace", "replace", "remove", "test", "copy", "move", "merge",
        ]);
        let path = self.pick(POINTERS);
        let argument = match (&*op, &*path) {
            ("remove", _) => String::new(),
            ("copy" | "move", _) => format!(", from: '{}'", self.pick(POINTERS)),
            (_, "/spec/tags") => format!(", value: [string({})]", self.text()),
            (_, "/spec/litres" | "/spec/ratio") => format!(", value: {}", self.number()),
            (_, "/spec/extra/deep") => {
                format!(", value: Object.spec.extra.deep{{n: {}}}", self.number())
            }
            _ => format!(", value: {}", self.text()),
        };
        format!("JSONPatch{{op: '{op}', path: '{path}'{argument}}}")
    }

    pub fn apply_configuration(&mut self) -> String {
        let field = match self.rng.u8(..12) {
            0 => return format!("Object{{metadata: Object.metadata{{annotations: {{'note': string({})}}}}}}", self.text()),
            1 => return "Object{metadata: Object.metadata{labels: {'tier': 'gold'}, finalizers: ['example.com/a']}}".to_owned(),
            2 | 3 => format!("litres: {}", self.number()),
            4 => format!("?site: object.spec.?settings[?{}]", self.pick(&["'a/b'", "'c'"])),
            5 => format!("site: {}", self.text()),
            6 => format!("{}: [string({})]", self.pick(&["tags", "zones", "zones"]), self.text()),
            7 | 8 => format!("ports: [Object.spec.{}{{name: {}, port: {}}}]", self.pick(&["ports", "ports", "port"]), self.text(), self.number()),
            9 => format!("settings: {{'c': string({})}}", self.text()),
            10 => format!("extra: Object.spec.extra{{list: [{}]}}", self.number()),
            _ => format!("unknown: {}", self.text()),
        };
        format!("Object{{spec: Object.spec{{{field}}}}}")
    }
}
