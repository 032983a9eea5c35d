//! Sends objects to one side's CRD, and remembers the last answer.
//!
//! The searches for the newly required fields of an object all try the same object, and its refusal names
//! every one of them. Asking anew for each would take quadratic time.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use crdvet_apiserver::construct::{Rejection, submit};
use crdvet_apiserver::{Request, Resource, UnknownField, ValidationDirective, Violation};
use serde_json::Value;

pub(super) struct Replayer<'r> {
    resource: &'r Resource,
    last: RefCell<Option<Rc<Replay<'r>>>>,
}

/// The server's answer to one object.
pub(super) struct Replay<'r> {
    resource: &'r Resource,
    object: Value,
    before: Option<Value>,
    /// What is stored, or why not. `None` if the server refuses the object that it was to update.
    pub outcome: Option<Result<Value, Rejection>>,
    unknown_fields: OnceCell<Vec<UnknownField>>,
}

impl<'r> Replayer<'r> {
    pub fn new(resource: &'r Resource) -> Self {
        Self { resource, last: RefCell::default() }
    }

    /// Creates `object`, or creates `before` and updates that to `object`.
    pub fn replay(&self, object: &Value, before: Option<&Value>) -> Rc<Replay<'r>> {
        let mut last = self.last.borrow_mut();
        last.take_if(|last| last.object != *object || last.before.as_ref() != before);
        Rc::clone(last.get_or_insert_with(|| {
            let resource = self.resource;
            let stored = before.map(|before| submit(resource, before, None)).transpose();
            Rc::new(Replay {
                resource,
                object: object.clone(),
                before: before.cloned(),
                outcome: stored.ok().map(|stored| submit(resource, object, stored.as_ref())),
                unknown_fields: OnceCell::new(),
            })
        }))
    }
}

impl Replay<'_> {
    pub fn violations(&self) -> &[Violation] {
        match &self.outcome {
            Some(Err(rejection)) => &rejection.refusal.violations,
            _ => &[],
        }
    }

    /// What a create prunes.
    pub fn unknown_fields(&self) -> &[UnknownField] {
        self.unknown_fields.get_or_init(|| {
            let object = self.object.clone();
            self.resource.judge(object, Request::Create, ValidationDirective::Ignore).unknown_fields
        })
    }
}
