//! Tests of the program and the library from outside. They link into one binary.

mod audit;
mod compatibility;
mod corpora;
mod diff;
mod docs;
mod drift;
mod export;
mod health;
mod inputs;
mod openapi;
mod output;
mod settings;
mod suites;
mod support;
mod validate;
