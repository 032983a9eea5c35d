//! The markers from which controller-gen writes roles and webhook rules (`pkg/rbac` and `pkg/webhook` in
//! kubernetes-sigs/controller-tools).

use std::ops::Range;

use memchr::memmem;

#[derive(Debug, PartialEq, Eq)]
pub struct AccessMarker {
    pub output: MarkerOutput,
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    /// From the `+` to the end of the line.
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerOutput {
    Role,
    Webhook,
}

impl AccessMarker {
    /// Looks only at the lines that hold one, so that no controller has to be parsed.
    pub fn all_in(text: &str) -> Vec<Self> {
        let read = |start: usize| {
            let before = text[..start].rsplit('\n').next()?.trim();
            let marker = text[start..].lines().next().filter(|_| before == "//")?.trim_end();
            let (name, arguments) = marker.strip_prefix(PREFIX)?.split_once(':')?;
            let output = match name {
                "rbac" => MarkerOutput::Role,
                "webhook" => MarkerOutput::Webhook,
                _ => return None,
            };
            let [groups, resources, verbs] =
                ["groups", "resources", "verbs"].map(|key| list(arguments, key));
            Some(Self { output, groups, resources, verbs, span: start..start + marker.len() })
        };
        memmem::find_iter(text.as_bytes(), PREFIX).filter_map(read).collect()
    }
}

const PREFIX: &str = "+kubebuilder:";

/// A list is `a;b` or `{a,b}`.
fn list(arguments: &str, key: &str) -> Vec<String> {
    let is_key =
        |at: &usize| matches!(arguments[..*at].trim_end().chars().last(), None | Some(','));
    let mut values = arguments.match_indices(key).map(|(at, _)| at).filter(is_key);
    let Some(value) = values.find_map(|at| arguments[at + key.len()..].strip_prefix('=')) else {
        return Vec::new();
    };
    let items = match value.strip_prefix('{') {
        Some(inside) => inside.split('}').next(),
        None => value.split(',').next(),
    };
    let items = items.unwrap_or_default().split([';', ',']);
    items.map(|item| item.trim().trim_matches(['"', '`']).to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_forms_of_list_and_only_comments() {
        let text = "// +kubebuilder:rbac:groups=a.io,resources=kilns;glazes,verbs=get\r\n\
            \t//+kubebuilder:webhook:path=/x,resources={\"kilns\", pots},groups=\"b.io\"\n\
            var s = \"+kubebuilder:rbac:groups=c.io\"\n// +kubebuilder:object:root=true\n";
        let [role, webhook] = &AccessMarker::all_in(text)[..] else { panic!("two markers") };
        assert_eq!((role.output, webhook.output), (MarkerOutput::Role, MarkerOutput::Webhook));
        assert_eq!(role.resources, ["kilns", "glazes"]);
        assert!(text[role.span.clone()].ends_with("verbs=get"));
        assert_eq!(webhook.resources, ["kilns", "pots"]);
        assert_eq!(webhook.groups, ["b.io"]);
    }
}
