//! Tests of the program and the library from outside. They link into one binary.

mod corpora;
mod diff;
mod drift;
mod health;
mod openapi;
mod suites;
mod support;
