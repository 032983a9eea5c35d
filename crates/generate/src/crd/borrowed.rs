//! What the committed CRDs show of the types that have no source, for a new field of such a type.

use crdvet_document::Node;
use crdvet_gosource::UnknownType;
use crdvet_schema::Keyword;
use foldhash::HashMap;

use crate::parser::{Gap, KeywordSetting, Props};

#[derive(Default)]
pub(super) struct Borrowed<'t> {
    /// With whether its description is the type's, and not that of a field.
    schemas: HashMap<UnknownType, (Node<'t>, bool)>,
    /// By the address of the setting, which all uses of a type share.
    descriptions: HashMap<*const KeywordSetting, Option<Node<'t>>>,
}

impl<'t> Borrowed<'t> {
    /// Learns from a committed schema, or else finds one to take its place.
    pub fn schema(
        &mut self,
        flat: &Props,
        committed: Option<Node<'t>>,
        drops_descriptions: bool,
    ) -> Option<Node<'t>> {
        let ([Gap::Unknown(unknown)], []) = (&flat.gaps[..], &flat.properties[..]) else {
            return committed;
        };
        let has_comment = flat.setting(Keyword::Description).is_some();
        let mut markers =
            flat.settings.iter().filter(|setting| setting.keyword != Keyword::Description);
        if let Some(node) = committed {
            let is_better = !has_comment || !self.schemas.contains_key(unknown);
            if is_better && flat.rules.is_empty() && markers.next().is_none() {
                self.schemas.insert(unknown.clone(), (node, !has_comment));
            }
            return committed;
        }
        let &(node, describes_type) = self.schemas.get(unknown)?;
        // Where the field and its type set one keyword, what controller-gen does depends on more than the value.
        let clashes = markers.any(|setting| node.get(setting.keyword.as_str()).is_some());
        (!clashes && (has_comment || describes_type || drops_descriptions)).then_some(node)
    }

    /// The same for the description of a field of a built-in type. `Some(None)` if it is known to have none.
    pub fn description(
        &mut self,
        setting: &KeywordSetting,
        schema: Option<Node<'t>>,
    ) -> Option<Option<Node<'t>>> {
        let address = std::ptr::from_ref(setting);
        self.descriptions.extend(schema.map(|schema| (address, schema.get("description"))));
        self.descriptions.get(&address).copied()
    }
}
