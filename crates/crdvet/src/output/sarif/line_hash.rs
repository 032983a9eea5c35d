//! `primaryLocationLineHash`, the only fingerprint that GitHub reads.
//!
//! Models `hash` in github/codeql-action's `src/fingerprints.ts`. The upload action warns of each value that differs
//! from its own, and an upload through the API gets none unless the file brings it.

use foldhash::HashMap;

const WINDOW: usize = 100;
const FACTOR: u64 = 37;
const END_OF_FILE: u16 = 0xffff;

pub(super) struct LineHashes(Vec<(u64, u32)>);

impl LineHashes {
    /// A line's hash covers the next hundred UTF-16 units that are no blank or tab.
    pub fn of(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
        let units: Vec<_> = text.encode_utf16().chain([END_OF_FILE]).chain([0; WINDOW]).collect();
        let after_breaks = (1..units.len()).filter(|at| units[at - 1] == u16::from(b'\n'));
        let mut seen = HashMap::<u64, u32>::default();
        let hashed = [0].into_iter().chain(after_breaks).map(|start| {
            let add =
                |hash: u64, unit: &u16| hash.wrapping_mul(FACTOR).wrapping_add((*unit).into());
            let hash = units[start..start + WINDOW].iter().fold(0, add);
            (hash, *seen.entry(hash).and_modify(|count| *count += 1).or_insert(1))
        });
        Self(hashed.collect())
    }

    pub fn get(&self, line: u32) -> Option<String> {
        let (hash, occurrence) = self.0.get((line as usize).checked_sub(1)?)?;
        Some(format!("{hash:x}:{occurrence}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of the action's own function on the same texts.
    #[test]
    fn gives_the_hashes_of_the_upload_action() {
        let hashes = LineHashes::of("kind: Pump\r\n  site:\tnörd 😀\r\rend\n");
        let expected =
            ["f802e585f13c8972", "b90259713e6c8276", "302b919be9a80de2", "fe2be582c6296f40"];
        assert_eq!(
            [1, 2, 3, 4].map(|line| hashes.get(line)),
            expected.map(|hash| Some(format!("{hash}:1")))
        );
        assert_eq!(LineHashes::of(&"a: b\n".repeat(60)).get(3).unwrap(), "67484ffd95967563:3");
        assert_eq!(hashes.get(6), None);
    }
}
