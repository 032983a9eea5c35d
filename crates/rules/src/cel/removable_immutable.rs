//! `cel/removable-immutable`.

use crdvet_cel::escape;
use crdvet_schema::{Keyword, Keywords, Schema};

use super::Validation;
use crate::hooks::{Check, Fold};
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "cel/removable-immutable",
    level: Level::Note,
    page: include_str!("removable_immutable.md"),
    check: Check::Folded {
        keywords: Keywords::of(&[Keyword::Validations]),
        per: Fold::Version,
        select,
        report,
    },
};

fn select(schema: Schema<'_>) -> bool {
    let Some((parent, name)) = schema.parent().zip(schema.edge().name()) else { return false };
    let is_top_level = parent.parent().is_none();
    if is_top_level
        || parent.requires(name)
        || schema.has(Keyword::Default)
        || immutability_rule(schema).is_none()
    {
        return false;
    }
    let escaped = escape(name).unwrap_or(name.into());
    let guards_field = |rule: Validation<'_>| {
        rule.is_transition() && (rule.text.contains(name) || rule.text.contains(&*escaped))
    };
    !parent.ancestors().any(|above| {
        immutability_rule(above).is_some() || Validation::all_of(above).any(guards_field)
    })
}

/// The rule that says `self == oldSelf`, if there is one.
fn immutability_rule(schema: Schema<'_>) -> Option<Validation<'_>> {
    Validation::all_of(schema).filter(|rule| rule.is_transition()).find(|rule| {
        let compact: String =
            rule.text.chars().filter(|c| !c.is_whitespace() && !"()".contains(*c)).collect();
        compact.split("||").any(|term| term == "self==oldSelf" || term == "oldSelf==self")
    })
}

fn report(findings: &mut Findings<'_>, schemas: &[Schema<'_>]) {
    let paths: Vec<_> = schemas.iter().map(|schema| schema.field_path()).collect();
    let name = schemas[0].edge().name().and_then(escape).unwrap_or("field".into());
    let place = immutability_rule(schemas[0]).map_or(schemas[0].node(), |rule| rule.node);
    let verb = if paths.len() == 1 { "is" } else { "are" };
    findings
        .add(place, format!("{} {verb} immutable but optional", words::listed(&paths)))
        .because("a transition rule runs only where both values exist, so removing the field and adding it again changes it")
        .help(format!("require the field, or give its parent a rule such as `!has(oldSelf.{name}) || has(self.{name})`"))
        .fields(paths);
}
