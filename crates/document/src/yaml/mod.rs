//! Reads one `---` piece of YAML: by the fast path where it applies, else by the full parser.

mod block;
mod expand;
mod extent;
pub(crate) mod lines;
mod parser;
mod scanner;

use std::ops::Range;

pub(crate) use expand::AliasBudget;
use lines::Breaks;

use crate::builder::Builder;
use crate::fault::Fault;
use crate::stream::YamlReader;

/// Adds the first document of a piece, if it has one.
pub(crate) fn read(
    builder: &mut Builder<'_>,
    piece: Range<usize>,
    reader: YamlReader,
    budget: &mut AliasBudget,
) -> Result<(), Fault> {
    let text = &builder.source[..piece.end];
    let breaks = lines::check_characters(text, piece.start)?;
    if reader == YamlReader::Fastest && breaks == Breaks::Usual {
        let checkpoint = builder.checkpoint();
        if block::read(builder, piece.clone()).is_some() {
            return Ok(());
        }
        builder.roll_back(&checkpoint);
    }
    let written = parser::parse(scanner::YamlScanner::new(text, piece.start, breaks))?;
    expand::expand(builder, &written.nodes, budget)?;
    builder.store.unread.extend(written.unread);
    Ok(())
}
