//! Which of k8s.io/apiserver's stock options a project's server applies (`pkg/server/options` there).

use memchr::memmem;

use super::tokens::{Tokens, tokenize};
use crate::module::Module;

const LIBRARY: &str = "k8s.io/apiserver";

/// The fields of `RecommendedOptions`. Each can be applied without the others.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "Etcd", "SecureServing", "Authentication", "Authorization", "Audit", "Features", "CoreAPI", "Admission",
    "EgressSelector", "Traces", "ServerRunOptions", "GenericServerRunOptions",
];

/// The tokens of a file that sets a server up, with one blank around each and no comments.
pub struct ServerCode(String);

#[derive(Debug)]
pub struct ServerOptions {
    /// The minor version of k8s.io/apiserver.
    pub library: u32,
    /// The stock admission plugins are on, but for those that the code [names](Self::names).
    pub has_admission: bool,
    pub has_priority_and_fairness: bool,
    code: String,
}

impl ServerCode {
    /// `None` unless the file imports the server packages of k8s.io/apiserver. One search settles
    /// that.
    pub fn find(bytes: &[u8]) -> Option<Self> {
        let imports = |at: usize| {
            let package = &bytes[at + LIBRARY.len()..];
            [&b"/pkg/server"[..], b"/pkg/features"]
                .iter()
                .any(|server_package| package.starts_with(server_package))
        };
        memmem::find_iter(bytes, LIBRARY).find(|at| imports(*at))?;
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{feff}');
        let tokens = tokenize(text).ok()?;
        let tokens = Tokens::new(text, &tokens);
        Some(Self((0..tokens.len()).flat_map(|at| [" ", tokens.word(at)]).chain([" "]).collect()))
    }

    pub fn makes_options(&self) -> bool {
        ["NewRecommendedOptions", "NewAdmissionOptions", "NewFeatureOptions"]
            .iter()
            .any(|name| self.0.contains(&format!(" . {name} ( ")))
    }
}

impl ServerOptions {
    /// Takes all the server code of a module. A feature that any file may switch off counts as off.
    pub fn of<'c>(module: &Module, files: impl Iterator<Item = &'c ServerCode>) -> Option<Self> {
        let replaced = module.replacement(LIBRARY).filter(|new| new.path == LIBRARY);
        let version = replaced.and_then(|new| new.version);
        let version = version.as_deref().or(module.required(LIBRARY))?;
        let library = version.strip_prefix("v0.")?.split('.').next()?.parse().ok()?;
        let code: String = files.map(|file| &*file.0).collect();
        let has = |words: &str| code.contains(&format!(" {words} "));
        let mut receivers =
            code.match_indices(" . ApplyTo ( ").map(|(at, _)| code[..at].rsplit(' ').next());
        let applies_all = has("NewRecommendedOptions (")
            && receivers.any(|receiver| receiver.is_some_and(|name| !PARTS.contains(&name)));
        let applies = |part: &str| {
            (applies_all || has(&format!("{part} . ApplyTo (")))
                && !has(&format!(". {part} = nil"))
                && !has(". CoreAPI = nil")
        };
        let keeps_order = code.split(" RecommendedPluginOrder = ").skip(1).all(|value| {
            value.starts_with("append (")
                && value
                    .split(',')
                    .next()
                    .is_some_and(|first| first.contains("RecommendedPluginOrder"))
        });
        // A list of disabled plugins that is built elsewhere may name any plugin.
        let disables_unseen = (has("DisablePlugins") || has("DefaultOffPlugins"))
            && !has("PluginName")
            && !["AdmissionPolicy\"", "AdmissionWebhook\"", "Lifecycle\""]
                .iter()
                .any(|end| code.contains(end));
        Some(Self {
            library,
            has_admission: applies("Admission")
                && keeps_order
                && !disables_unseen
                && !has(". Admission = &"),
            has_priority_and_fairness: applies("Features")
                && !code.contains("PriorityAndFairness")
                && !has(". FlowControl ="),
            code,
        })
    }

    /// Whether the code has this in a name, a string or an import. There is little reason to name a
    /// stock plugin but to switch it off.
    pub fn names(&self, word: &str) -> bool {
        self.code.contains(word)
    }
}
