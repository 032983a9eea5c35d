//! Tests of the program and the library from outside. They link into one binary.

mod apply;
mod audit;
mod baseline;
mod compatibility;
mod corpora;
mod diff;
mod docs;
mod drift;
mod export;
mod go_types;
mod health;
mod inputs;
mod layers;
mod nothing_lost;
mod nothing_unseen;
mod openapi;
mod output;
mod revisions;
mod schemas;
mod settings;
mod suites;
mod support;
mod validate;
