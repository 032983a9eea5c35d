//! `path/printer-column`.

use crdvet_document::Node;
use crdvet_schema::{ColumnPathError, Crd, Schema, Type, parse_column_path};
use foldhash::HashSet;

use super::lookup::{PathEnd, follow};
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "path/printer-column",
    level: Level::Warning,
    page: include_str!("printer_column.md"),
    check: Check::Crd(check),
};

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    let mut seen = HashSet::default();
    let mut faults = Vec::new();
    for version in crd.versions().filter(|version| version.is_served()) {
        let Some(schema) = version.schema() else { continue };
        for column in version.printer_columns() {
            let Some(node) = column.get("jsonPath").or(column.get("JSONPath")) else { continue };
            // The server itself refuses a path with no leading dot.
            let Some(path) = node.as_str().filter(|path| path.starts_with('.')) else { continue };
            let fault = fault(crd, schema, column, path).filter(|_| seen.insert(path));
            faults.extend(fault.map(|fault| (node, path.to_owned(), fault)));
        }
    }
    let Some(((node, first, fault), others)) = faults.split_first() else { return };
    let others: Vec<_> = others.iter().map(|(_, path, fault)| format!("{path}: {fault}")).collect();
    let paths: Vec<_> = faults.iter().map(|(_, path, _)| path.clone()).collect();
    let headline = match others.len() {
        0 => format!("the column for `{first}` is always empty: {fault}"),
        _ => format!("the columns for {} are always empty; for the first, {fault}", listed(&paths)),
    };
    let finding = findings
        .add(*node, headline)
        .fields(paths)
        .because("`kubectl get` shows users nothing there")
        .help("point each column at a field of the schema, with that field's type");
    if !others.is_empty() {
        finding.detail(others.join("\n"));
    }
}

fn fault(crd: &Crd<'_>, schema: Schema<'_>, column: Node<'_>, path: &str) -> Option<String> {
    let steps = match parse_column_path(path) {
        Ok(steps) => steps,
        Err(ColumnPathError::UnclosedBracket) => {
            return Some(format!("a bracket is not closed{ENDS_COLUMNS}"));
        }
        Err(ColumnPathError::BadIndex) => {
            return Some(format!(
                "an index is neither a number nor in single quotes{ENDS_COLUMNS}"
            ));
        }
        Err(ColumnPathError::BadOperator) => {
            return Some("a filter's operator is unknown; equality is `==`".to_owned());
        }
    };
    let shown = column.get("type")?.as_str()?;
    match (follow(schema, &steps), shown) {
        (PathEnd::Nowhere(cause), _) => crd.prunes().then_some(cause),
        (PathEnd::Unknown, _)
        | (PathEnd::Declared(Type::Integer | Type::Number), "integer" | "number")
        | (PathEnd::Declared(Type::Boolean), "boolean")
        | (PathEnd::Declared(Type::String), "date") => None,
        (PathEnd::Declared(declared), "integer" | "number" | "boolean" | "date") => {
            Some(format!("the field is of type {declared}, and the column of type {shown}"))
        }
        // A string column prints anything.
        (PathEnd::Declared(_), _) => None,
    }
}

const ENDS_COLUMNS: &str = ", so the server drops this column and those after it";
