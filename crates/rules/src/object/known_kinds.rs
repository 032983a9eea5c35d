//! The kinds that have a schema, and which of them an unknown kind is a typo of.

use std::sync::OnceLock;

use crdvet_schema::Manifest;

use crate::spelling::SpellingIndex;

/// What is written with `apiVersion: v1`: the core group, kubectl's own files, and what OpenShift
/// once served there. Other groups reuse many of these names.
#[rustfmt::skip]
const KINDS_WITH_NO_GROUP: &[&str] = &[
    "Binding", "BuildConfig", "ComponentStatus", "Config", "ConfigMap", "DeploymentConfig",
    "Endpoints", "Event", "ImageStream", "LimitRange", "List", "Namespace", "Node",
    "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodTemplate", "Policy",
    "ReplicationController", "ResourceQuota", "Route", "Secret", "Service", "ServiceAccount",
    "Status", "Template",
];

/// Last words of real kinds that are one letter apart, and can stand in one group.
const DISTINCT_WORDS: &[[&str; 2]] = &[["Route", "Router"], ["Role", "Rule"], ["Host", "Post"]];

/// The services of one cloud have short, similar names and the same kinds: `ecs` and `eks`.
const LONGEST_SERVICE_NAME: usize = 4;

pub struct KnownKinds {
    /// Groups and kinds, sorted.
    kinds: Vec<(String, String)>,
    /// Of `group/kind` and its plural. Most runs never need it.
    index: OnceLock<SpellingIndex>,
}

impl KnownKinds {
    /// Takes the group and the kind of each CRD and OpenAPI definition.
    pub fn new<'a>(kinds: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let named = kinds.into_iter().filter(|(_, kind)| !kind.is_empty());
        let mut kinds: Vec<_> =
            named.map(|(group, kind)| (group.to_owned(), kind.to_owned())).collect();
        kinds.sort();
        kinds.dedup();
        Self { kinds, index: OnceLock::new() }
    }

    pub(super) fn in_group(&self, group: &str) -> impl Iterator<Item = &str> {
        let start = self.kinds.partition_point(|(known, _)| known.as_str() < group);
        let of_group = self.kinds[start..].iter().take_while(move |(known, _)| known == group);
        of_group.map(|(_, kind)| kind.as_str())
    }

    /// The kinds that may be one typo away. With an empty `group`, those of this name in any group.
    fn near(&self, group: &str, kind: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let spellings = |(number, (group, kind)): (usize, &(String, String))| {
            let plural = plural(kind);
            [format!("{group}/{kind}"), format!("{group}/{plural}"), format!("/{kind}")]
                .map(|spelling| (number, spelling))
        };
        let build = || SpellingIndex::new(self.kinds.iter().enumerate().flat_map(spellings), 1);
        let numbers = self.index.get_or_init(build).candidates(&format!("{group}/{kind}"));
        numbers.into_iter().map(|number| (&*self.kinds[number].0, &*self.kinds[number].1))
    }
}

/// What was meant in place of a kind or a group that has no schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misspelling<'a> {
    Kind(&'a str),
    Group(&'a str),
    /// `apiVersion` is this group alone.
    NoVersion(&'a str),
}

impl<'a> Misspelling<'a> {
    pub fn of(object: Manifest<'_>, known: &'a KnownKinds) -> Option<Self> {
        let (group, kind) = (object.group(), object.kind());
        let near: Vec<_> = known.near(group, kind).collect();
        // Then only the version is unknown, and the spelling is right.
        if near.contains(&(group, kind)) {
            return None;
        }
        let is_kind = |&&(known_group, known_kind): &&_| {
            known_group == group && is_typo_in_kind(kind, known_kind)
        };
        let is_group = |&&(known_group, known_kind): &&_| {
            known_kind == kind && is_typo_in_group(object, known_group)
        };
        let meant_kind = near.iter().find(is_kind).map(|&(_, kind)| Self::Kind(kind));
        // A group that has schemas is not a typo.
        let is_unknown_group = group.is_empty() || known.in_group(group).next().is_none();
        let meant_group = near.iter().find(is_group).filter(|_| is_unknown_group);
        let group_alone = near.iter().find(|&&candidate| candidate == (object.api_version(), kind));
        let no_version = group_alone.map(|&(group, _)| Self::NoVersion(group));
        no_version.or(meant_kind).or(meant_group.map(|&(group, _)| Self::Group(group)))
    }

    pub fn question(self) -> String {
        match self {
            Self::Kind(kind) => format!("did you mean `{kind}`?"),
            Self::Group(group) => format!("did you mean the group `{group}`?"),
            Self::NoVersion(group) => format!("did you mean `{group}/` and a version?"),
        }
    }
}

fn is_typo_in_kind(typed: &str, meant: &str) -> bool {
    if [meant, &plural(meant)].iter().any(|name| name.eq_ignore_ascii_case(typed)) {
        return true;
    }
    let Some(edit) = Edit::between(typed, meant) else { return false };
    let ends = |[a, b]: [&str; 2]| typed.ends_with(a) && meant.ends_with(b);
    let are_distinct = DISTINCT_WORDS.iter().any(|&[a, b]| ends([a, b]) || ends([b, a]));
    // `IPv4Pool` and `IPv6Pool`.
    if are_distinct || edit.has(char::is_numeric) {
        return false;
    }
    // A capital tells abbreviations apart: `VMCluster` and `VLCluster`, `DNSRecord` and `DNSARecord`.
    !edit.has(char::is_uppercase) || edit.is_swap() || edit.is_doubling()
}

fn is_typo_in_group(object: Manifest<'_>, meant: &str) -> bool {
    let typed = object.group();
    if typed.is_empty() {
        let lacks_group =
            object.api_version() != "v1" || !KINDS_WITH_NO_GROUP.contains(&object.kind());
        return lacks_group && !meant.is_empty();
    }
    let Some(edit) = Edit::between(typed, meant) else { return typed.eq_ignore_ascii_case(meant) };
    let labels: Vec<_> = meant.split('.').collect();
    let is_in_service_name = labels.len() > 2 && edit.before.len() <= labels[0].len();
    let is_other_service = labels[0].len() <= LONGEST_SERVICE_NAME || edit.has(char::is_numeric);
    !(is_in_service_name && is_other_service)
}

/// As `UnsafeGuessKindToResource` in apimachinery's `pkg/api/meta/restmapper.go`, in the kind's case.
fn plural(kind: &str) -> String {
    match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

/// One letter added, left out or changed, or two that have changed places.
struct Edit<'a> {
    before: &'a str,
    typed: &'a str,
    meant: &'a str,
}

impl<'a> Edit<'a> {
    fn between(typed: &'a str, meant: &'a str) -> Option<Self> {
        if strsim::osa_distance(typed, meant) != 1 {
            return None;
        }
        let start = shared_bytes(typed.chars(), meant.chars());
        let (before, typed, meant) = (&typed[..start], &typed[start..], &meant[start..]);
        let end = shared_bytes(typed.chars().rev(), meant.chars().rev());
        Some(Self {
            before,
            typed: &typed[..typed.len() - end],
            meant: &meant[..meant.len() - end],
        })
    }

    fn has(&self, is_wanted: fn(char) -> bool) -> bool {
        self.typed.chars().chain(self.meant.chars()).any(is_wanted)
    }

    fn is_swap(&self) -> bool {
        self.typed.chars().count() == 2
    }

    /// A letter stands twice for once, or once for twice.
    fn is_doubling(&self) -> bool {
        let letter = match (self.typed, self.meant) {
            (letter, "") | ("", letter) => letter,
            _ => return false,
        };
        self.before.ends_with(letter)
    }
}

fn shared_bytes(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;

    use super::*;

    /// Both are written as `GROUP/VERSION KIND`.
    fn question(typed: &str, at_hand: &str) -> Option<String> {
        let tree = |text: &str| {
            let (api_version, kind) = text.split_once(' ').unwrap();
            Tree::read(format!("apiVersion: {api_version}\nkind: {kind}").into())
        };
        let trees = [tree(typed), tree(at_hand)];
        let [typed, at_hand] =
            trees.each_ref().map(|tree| Manifest::new(tree.documents().next().unwrap()));
        let known = KnownKinds::new([(at_hand.group(), at_hand.kind())]);
        Misspelling::of(typed, &known).map(Misspelling::question)
    }

    #[test]
    fn a_slip_in_a_kind_is_found() {
        let slips = [
            (
                "Pump",
                &["Pmup", "Pumb", "Pum", "Pummp", "pump", "PUMP", "Pumps", "pumps", "Pümp"][..],
            ),
            ("HTTPRoute", &["HttpRoute", "HTPRoute", "HTTPRout", "HTPTRoute"]),
            ("BackupPolicy", &["BackupPolicies", "backuppolicies", "BackupPolcy"]),
        ];
        for (meant, typed) in slips {
            for typed in typed {
                let found = question(&format!("a.io/v1 {typed}"), &format!("a.io/v1 {meant}"));
                assert_eq!(found, Some(format!("did you mean `{meant}`?")), "{typed}");
            }
        }
    }

    #[test]
    fn a_slip_in_a_group_is_found() {
        for typed in ["exmaple.com/v1", "example.co/v1", "Example.COM/v1", "v1"] {
            let found = question(&format!("{typed} Pump"), "example.com/v1 Pump");
            assert_eq!(found.as_deref(), Some("did you mean the group `example.com`?"), "{typed}");
        }
        let found = question("example.com Pump", "example.com/v1 Pump");
        assert_eq!(found.as_deref(), Some("did you mean `example.com/` and a version?"));
        assert!(question("networking.ks.io/v1 Ingress", "networking.k8s.io/v1 Ingress").is_some());
        assert!(question("app/v1 Deployment", "apps/v1 Deployment").is_some());
    }

    #[test]
    fn real_kinds_that_look_alike_are_distinct() {
        let families = [
            &["GRPCRoute", "HTTPRoute", "TCPRoute", "TLSRoute", "UDPRoute"][..],
            &["Role", "ClusterRole", "Rule"],
            &["Route", "Router"],
            &["IPv4Pool", "IPv6Pool"],
            &["VPCGateway", "VPNGateway"],
            &["DNSRecord", "DNSARecord", "DNSCAARecord"],
            &["Instance", "InstanceV2"],
        ];
        for family in families {
            for (a, b) in family.iter().flat_map(|a| family.iter().map(move |b| (a, b))) {
                assert_eq!(
                    question(&format!("a.io/v1 {a}"), &format!("a.io/v2 {b}")),
                    None,
                    "{a} {b}"
                );
            }
        }
        let pairs = [
            ("a.example.com/v1 IPPools", "metallb.io/v1 IPPool"),
            ("ecs.aws.upbound.io/v1 Cluster", "eks.aws.upbound.io/v1 Cluster"),
            ("kafka2.example.com/v1 Topic", "kafka.example.com/v1 Topic"),
            ("networking.x-k8s.io/v1 Gateway", "networking.k8s.io/v1 Gateway"),
            ("v1 Service", "serving.knative.dev/v1 Service"),
        ];
        for (typed, at_hand) in pairs {
            assert_eq!(question(typed, at_hand), None, "{typed}");
        }
    }
}
