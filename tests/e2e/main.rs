//! Tests of the program and the library from outside. They link into one binary.

#[cfg(unix)]
mod action;
mod apply;
mod audit;
mod baseline;
mod chart_releases;
mod charts;
mod code_hosts;
mod compatibility;
mod copies;
mod corpora;
mod crossplane;
mod diff;
mod docs;
mod drift;
mod evidence;
mod export;
#[cfg(target_os = "linux")]
mod faults;
mod folding;
mod generate;
mod go_types;
mod health;
mod init;
mod inputs;
mod installations;
mod kubernetes_releases;
mod kustomize;
mod layers;
mod mutation;
mod nothing_lost;
mod nothing_unseen;
mod olm;
mod openapi;
mod output;
mod places;
mod renaming;
mod render;
#[cfg(target_os = "linux")]
mod render_offline;
mod repository;
mod revisions;
mod schemas;
mod scheme_code;
mod settings;
mod stored;
mod suites;
mod support;
mod validate;
mod wiring;
