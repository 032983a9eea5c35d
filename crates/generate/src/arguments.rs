//! controller-gen's command line. Each argument is a marker without its `+`.
//!
//! Upstream: `protoFromOptions` in controller-tools' pkg/genall/options.go, and the `OutputRule`s in output.go.

use crdvet_gosource::markers::arguments::parse;
use crdvet_gosource::markers::registry::{Argument, Signature, ValueType};
use crdvet_gosource::{GeneratorRelease, MarkerError, release};
use serde_json::Value;

use crate::{
    CrdGenerator, CrdOptions, Generator, Header, ObjectGenerator, RbacGenerator, WebhookGenerator,
};

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// Folders and import paths. One that ends in `...` stands for all below it too.
    pub paths: Vec<String>,
    pub requests: Vec<Request>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GeneratorKind {
    Crd,
    Object,
    Rbac,
    Webhook,
}

/// One generator with its options. Those that it does not take are left at their defaults.
#[derive(Clone, Debug)]
pub struct Request {
    pub kind: GeneratorKind,
    pub output: OutputRule,
    pub header_file: Option<String>,
    pub year: String,
    pub crd: CrdOptions,
    pub role_name: String,
    pub file_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputRule {
    /// `output:dir` and `output:artifacts`. With no folder for code, that goes into its package.
    Folders {
        config: String,
        code: Option<String>,
    },
    Stdout,
    Nothing,
}

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("`{0}` is no generator or option that crdvet has")]
    Unknown(String),
    #[error("cannot read the option `{0}`: {1}")]
    Unreadable(String, MarkerError),
    #[error("`{0}` asks for a CRD version other than v1")]
    CrdVersion(String),
    #[error("the generator `{0}` is named twice")]
    Repeated(&'static str),
    #[error("there is an output rule for the generator `{0}`, which is not named")]
    NotInvoked(&'static str),
}

const fn option(name: &'static str, value: ValueType) -> Argument {
    Argument { name, value, is_required: false, since: release(0, 0) }
}

const HEADER: [Argument; 2] =
    [option("headerFile", ValueType::Text), option("year", ValueType::Text)];
const CRD: &[Argument] = &[
    option("headerFile", ValueType::Text),
    option("year", ValueType::Text),
    option("ignoreUnexportedFields", ValueType::Bool),
    option("allowDangerousTypes", ValueType::Bool),
    option("maxDescLen", ValueType::Integer),
    option("crdVersions", ValueType::Texts),
    option("generateEmbeddedObjectMeta", ValueType::Bool),
    option("deprecatedV1beta1CompatibilityPreserveUnknownFields", ValueType::Bool),
];
const RBAC: &[Argument] = &[
    option("headerFile", ValueType::Text),
    option("year", ValueType::Text),
    Argument { is_required: true, ..option("roleName", ValueType::Text) },
    option("fileName", ValueType::Text),
];
const ARTIFACTS: &[Argument] = &[
    Argument { is_required: true, ..option("config", ValueType::Text) },
    option("code", ValueType::Text),
];

impl GeneratorKind {
    pub const ALL: [Self; 4] = [Self::Crd, Self::Object, Self::Rbac, Self::Webhook];

    pub fn name(self) -> &'static str {
        match self {
            Self::Crd => "crd",
            Self::Object => "object",
            Self::Rbac => "rbac",
            Self::Webhook => "webhook",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl Arguments {
    /// Returns what could be read, and an error for each argument that could not.
    pub fn parse(words: &[String]) -> (Self, Vec<ArgumentError>) {
        let (mut arguments, mut rules) = (Self::default(), Vec::new());
        let mut errors: Vec<_> =
            words.iter().filter_map(|word| arguments.take_in(word, &mut rules).err()).collect();
        for request in &mut arguments.requests {
            let rule_for = |kind| {
                rules
                    .iter()
                    .rfind(|(generator, _)| *generator == kind)
                    .map(|(_, rule)| rule.clone())
            };
            request.output = rule_for(Some(request.kind))
                .or_else(|| rule_for(None))
                .unwrap_or(request.output.clone());
        }
        let strays = rules
            .iter()
            .filter_map(|(kind, _)| *kind)
            .filter(|kind| arguments.request(*kind).is_none());
        errors.extend(strays.map(|kind| ArgumentError::NotInvoked(kind.name())));
        arguments.paths.extend(arguments.paths.is_empty().then(|| ".".to_owned()));
        (arguments, errors)
    }

    pub fn request(&self, kind: GeneratorKind) -> Option<&Request> {
        self.requests.iter().find(|request| request.kind == kind)
    }

    fn take_in(
        &mut self,
        word: &str,
        rules: &mut Vec<(Option<GeneratorKind>, OutputRule)>,
    ) -> Result<(), ArgumentError> {
        let word = word.trim_start_matches('+');
        let read = |signature| {
            parse(signature, word, GeneratorRelease::NEXT)
                .map_err(|cause| ArgumentError::Unreadable(word.into(), cause))
        };
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let names: Vec<_> = word.split('=').next().unwrap_or(word).split(':').collect();
        let generator = names.get(1).and_then(|name| GeneratorKind::named(name));
        match (names[0], &names[names.len().min(1 + usize::from(generator.is_some()))..]) {
            ("paths", []) => self.paths.extend(
                read(Signature::One(ValueType::Texts))?
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(text),
            ),
            ("output", ["stdout"]) => rules.push((generator, OutputRule::Stdout)),
            ("output", ["none"]) => rules.push((generator, OutputRule::Nothing)),
            ("output", ["dir"]) => {
                let folder = text(&read(Signature::One(ValueType::Text))?).unwrap_or_default();
                rules.push((
                    generator,
                    OutputRule::Folders { config: folder.clone(), code: Some(folder) },
                ));
            }
            ("output", ["artifacts", ..]) => {
                let folders = read(Signature::Named(ARTIFACTS))?;
                let (config, code) =
                    (text(&folders["config"]).unwrap_or_default(), text(&folders["code"]));
                rules.push((generator, OutputRule::Folders { config, code }));
            }
            (name, rest)
                if let Some(kind) = GeneratorKind::named(name)
                    .filter(|_| rest.len() == usize::from(word.contains('='))) =>
            {
                let options = read(Signature::Named(match kind {
                    GeneratorKind::Crd => CRD,
                    GeneratorKind::Rbac => RBAC,
                    GeneratorKind::Object | GeneratorKind::Webhook => &HEADER,
                }))?;
                if options["crdVersions"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .any(|version| version != "v1")
                {
                    return Err(ArgumentError::CrdVersion(word.into()));
                }
                if self.request(kind).is_some() {
                    return Err(ArgumentError::Repeated(kind.name()));
                }
                self.requests.push(Request::new(kind, &options));
            }
            _ => return Err(ArgumentError::Unknown(word.into())),
        }
        Ok(())
    }
}

impl Request {
    /// `options` are the generator's, by their names on the command line.
    pub fn new(kind: GeneratorKind, options: &Value) -> Self {
        let text =
            |name: &str| options[name].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        Self {
            kind,
            output: OutputRule::Folders { config: format!("config/{}", kind.name()), code: None },
            header_file: text("headerFile"),
            year: text("year").unwrap_or_default(),
            role_name: text("roleName").unwrap_or_default(),
            file_name: text("fileName"),
            crd: CrdOptions {
                max_desc_len: options["maxDescLen"].as_u64().map(|length| length as usize),
                generate_embedded_object_meta: options["generateEmbeddedObjectMeta"] == true,
                ignore_unexported_fields: options["ignoreUnexportedFields"] == true,
                allow_dangerous_types: options["allowDangerousTypes"] == true,
                preserve_unknown_fields:
                    options["deprecatedV1beta1CompatibilityPreserveUnknownFields"].as_bool(),
            },
        }
    }

    /// `template` is the text of its `headerFile`, if it has one.
    pub fn header(&self, template: &str) -> Header {
        Header::Text(template.replace(" YEAR", &format!(" {}", self.year)))
    }

    pub fn generator(&self, header: Header, stamp: &str) -> Box<dyn Generator> {
        match self.kind {
            GeneratorKind::Crd => {
                Box::new(CrdGenerator { options: self.crd, header, stamp: stamp.into() })
            }
            GeneratorKind::Object => Box::new(ObjectGenerator { header }),
            GeneratorKind::Rbac => Box::new(RbacGenerator {
                role_name: self.role_name.clone(),
                file_name: self.file_name.clone(),
                header,
            }),
            GeneratorKind::Webhook => Box::new(WebhookGenerator { header }),
        }
    }
}
