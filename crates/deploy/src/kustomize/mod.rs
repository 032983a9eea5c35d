//! `kustomize build`.
