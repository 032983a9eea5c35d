//! How a server's libraries name the definitions that it asks for and publishes.

/// What a module's versions say about names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Naming {
    pub era: Era,
    /// Whether the server asks for apimachinery's types by dotted names, as from 0.35; `None` if
    /// that is not known.
    pub dotted_library_models: Option<bool>,
}

/// What becomes of the key `a.io/x.T`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Era {
    /// Before k8s.io/apiserver 0.35: published as `io.a.x.T`.
    Converted,
    /// From 0.35: published as it is, and referred to as `a.io~1x.T`.
    Verbatim,
    /// With a kube-openapi from 2026-03-30 on: published and referred to as `a.io~1x.T`.
    Escaped,
    /// No go.mod names k8s.io/apiserver. Names are spelled as for `Verbatim`.
    #[default]
    Unknown,
}

impl Era {
    pub fn published_name(self, key: &str) -> String {
        match self {
            Self::Converted => dotted_name(key),
            Self::Verbatim | Self::Unknown => key.to_owned(),
            Self::Escaped => escape(key),
        }
    }

    pub fn reference(self, key: &str) -> String {
        let name = if self == Self::Converted { dotted_name(key) } else { key.to_owned() };
        format!("#/definitions/{}", escape(&name))
    }
}

fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// `k8s.io/api/core/v1.Pod` as `io.k8s.api.core.v1.Pod`. A name without `/` stays as it is.
pub fn dotted_name(name: &str) -> String {
    let Some((host, path)) = name.split_once('/') else { return name.to_owned() };
    host.rsplit('.').chain(path.split('/')).collect::<Vec<_>>().join(".")
}
