//! A Deployment or its like: the account that its pods run as, and how each container is started.

use crdvet_document::Node;
use crdvet_schema::items;

use crate::written::{Labels, WordReader, WrittenWord};

/// Longer values, such as images' digests, switch nothing on, and a catalog has many of them.
const LONGEST_KEPT_VALUE: usize = 64;

pub struct Workload {
    pub name: WrittenWord,
    pub namespace: WrittenWord,
    pub account: WrittenWord,
    pub labels: Labels,
    pub containers: Vec<Container>,
}

#[derive(Default)]
pub struct Container {
    pub name: Box<str>,
    /// Without its tag or digest.
    pub image: Box<str>,
    /// The first word of its `command`. Empty if it runs the image's entry point.
    pub executable: Box<str>,
    arguments: Vec<Argument>,
    /// A template's action may add any argument.
    has_unknown_arguments: bool,
    environment: Vec<(Box<str>, Given<Box<str>>)>,
    /// `envFrom` or a template's action may set any variable.
    has_unknown_environment: bool,
}

struct Argument {
    text: Box<str>,
    /// It has a hole or a `$(VARIABLE)`.
    is_unknown: bool,
}

/// What a container says of a flag or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given<T> {
    Nothing,
    Value(T),
    /// A value that is not empty, such as the pod's namespace.
    Something,
    Unknown,
}

impl Workload {
    pub fn read(reader: WordReader<'_>, node: Node<'_>) -> Self {
        let pod = node.at(&["spec", "template", "spec"]).unwrap_or(node);
        let key = match pod.get("serviceAccountName") {
            Some(_) => "serviceAccountName",
            None => "serviceAccount",
        };
        let mut account = reader.word(pod, &[key]);
        if account.text.is_empty() && !reader.is_open(node, "spec") {
            account = WrittenWord::new("default", account.spot);
        }
        // A bundle lists its deployments by name, with no metadata.
        let metadata = node.get("metadata").unwrap_or(node);
        let containers = items(pod, &["containers"]);
        Self {
            name: reader.word(metadata, &["name"]),
            namespace: reader.word(node, &["metadata", "namespace"]),
            account,
            labels: reader.labels(node.at(&["spec", "template", "metadata", "labels"])),
            containers: containers.map(|container| Container::read(reader, container)).collect(),
        }
    }

    /// Whether a part of some container's arguments reads so.
    pub fn has_argument_with(&self, part: &str) -> bool {
        self.containers.iter().flat_map(Container::arguments).any(|text| text.contains(part))
    }
}

impl Container {
    fn read(reader: WordReader<'_>, node: Node<'_>) -> Self {
        let text = |key| node.get(key).and_then(Node::as_str).unwrap_or_default();
        let mut container = Self {
            name: text("name").into(),
            image: without_tag(text("image")).into(),
            has_unknown_arguments: reader.is_open(node, "command") || reader.is_open(node, "args"),
            has_unknown_environment: items(node, &["envFrom"]).next().is_some()
                || reader.is_open(node, "env"),
            ..Self::default()
        };
        for item in items(node, &["command"]).chain(items(node, &["args"])) {
            container.add_argument(item.str_or_spelling(), reader.is_hole(item));
        }
        if items(node, &["command"]).next().is_some() && !container.arguments.is_empty() {
            container.executable = container.arguments.remove(0).text;
        }
        for variable in items(node, &["env"]) {
            let name = variable.get("name").and_then(Node::as_str).unwrap_or_default();
            container.environment.push((name.into(), value_of_variable(reader, variable)));
        }
        container
    }

    /// A shell's script counts as its words.
    fn add_argument(&mut self, text: &str, has_hole: bool) {
        let is_script = !text.starts_with('-');
        let words = text.split(|c: char| is_script && c.is_whitespace());
        // An empty argument is one; what lies between two blanks is not.
        for word in words.filter(|word| !word.is_empty() || text.is_empty()) {
            let is_unknown = has_hole || word.contains('$');
            self.has_unknown_arguments |= has_hole && !word.contains('=');
            self.arguments.push(Argument { text: word.into(), is_unknown });
        }
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|argument| &*argument.text)
    }

    /// As Go's `flag` and pflag read it: the last one wins, and a boolean takes a value only after `=`.
    pub fn flag(&self, name: &str, is_boolean: bool) -> Given<&str> {
        let value_at = |(position, argument): (usize, &'_ Argument)| {
            let rest =
                argument.text.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
            (rest.is_empty() || rest.starts_with('=')).then_some((position, rest.is_empty()))
        };
        let Some((position, is_bare)) = self.arguments.iter().enumerate().rev().find_map(value_at)
        else {
            return if self.has_unknown_arguments { Given::Unknown } else { Given::Nothing };
        };
        if is_bare && is_boolean {
            return Given::Value("true");
        }
        match self.arguments.get(position + usize::from(is_bare)) {
            Some(Argument { is_unknown: true, .. }) | None => Given::Unknown,
            Some(Argument { text, .. }) if is_bare => Given::Value(text),
            Some(Argument { text, .. }) => Given::Value(text.split_once('=').unwrap_or_default().1),
        }
    }

    pub fn variable(&self, name: &str) -> Given<&str> {
        match self.environment.iter().rfind(|(listed, _)| **listed == *name) {
            Some((_, Given::Value(value))) => Given::Value(value),
            Some((_, Given::Something)) => Given::Something,
            Some(_) => Given::Unknown,
            None if self.has_unknown_environment => Given::Unknown,
            None => Given::Nothing,
        }
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.environment.iter().map(|(name, _)| &**name)
    }
}

fn value_of_variable(reader: WordReader<'_>, variable: Node<'_>) -> Given<Box<str>> {
    if let Some(source) = variable.get("valueFrom") {
        let field = source.at(&["fieldRef", "fieldPath"]).and_then(Node::as_str);
        // A label or an annotation may be absent.
        let is_always_set = field.is_some_and(|path| !path.contains('['));
        return if is_always_set { Given::Something } else { Given::Unknown };
    }
    let Some(value) = variable.get("value").filter(|value| !value.is_null()) else {
        return Given::Value("".into());
    };
    match value.str_or_spelling() {
        text if reader.is_hole(value) || text.contains('$') => Given::Unknown,
        text if text.len() > LONGEST_KEPT_VALUE => Given::Something,
        text => Given::Value(text.into()),
    }
}

fn without_tag(image: &str) -> &str {
    let name_start = image.rfind('/').map_or(0, |slash| slash + 1);
    image[name_start..].find([':', '@']).map_or(image, |end| &image[..name_start + end])
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;

    use super::*;

    fn container(yaml: &str) -> Container {
        let tree = Tree::read(yaml.as_bytes().to_vec());
        Container::read(WordReader::default(), tree.document(0).unwrap())
    }

    #[test]
    fn flags_are_read_as_go_reads_them() {
        let read = container("args: [-a, --b=false, --c, x, --c=y, --d=$(D), --ee, z]");
        assert_eq!(read.flag("a", true), Given::Value("true"));
        assert_eq!(read.flag("b", true), Given::Value("false"));
        assert_eq!(read.flag("c", false), Given::Value("y"));
        assert_eq!(read.flag("d", false), Given::Unknown);
        assert_eq!(read.flag("e", true), Given::Nothing);
        assert_eq!(read.flag("ee", false), Given::Value("z"));
    }

    #[test]
    fn a_script_has_flags_too() {
        let read = container("{image: 'host:5000/a/b:1', command: [sh, -c, exec /b --elect]}");
        assert_eq!(read.flag("elect", true), Given::Value("true"));
        assert_eq!(&*read.image, "host:5000/a/b");
        let spaced = container(r#"{command: [sh, -c, "exec /b --at \t 0\n"], args: [--in, '']}"#);
        assert_eq!(spaced.flag("at", false), Given::Value("0"));
        assert_eq!(spaced.flag("in", false), Given::Value(""));
    }

    #[test]
    fn any_variable_may_come_from_a_config_map() {
        assert_eq!(container("env: [{name: A, value: b}]").variable("B"), Given::Nothing);
        assert_eq!(container("envFrom: [{configMapRef: {name: a}}]").variable("B"), Given::Unknown);
    }
}
