//! Whether one type may be cast to another with `unsafe.Pointer` (`equalMemoryTypes`).

use crdvet_gosource::Site;
use foldhash::{HashMap, HashSet};

use super::super::types::GoType;
use super::super::universe::Universe;
use super::function_name;
use super::manual::ManualConversions;

#[derive(Clone)]
pub(super) enum Layout {
    Equal,
    /// It depends on this type, which has no source.
    Unknown(GoType),
    Differs(Culprit),
    /// The function of this name is to be called for a part.
    Manual(String, Culprit),
}

/// The innermost struct that stands in the way.
#[derive(Clone, Default)]
pub(super) struct Culprit {
    /// Empty if no struct is involved.
    pub type_name: String,
    pub site: Option<Site>,
}

pub(super) struct Memory<'m> {
    universe: &'m Universe<'m>,
    manual: &'m ManualConversions,
    /// For pairs of structs.
    known: HashMap<(GoType, GoType), Layout>,
}

/// Two types at the same place in those that are compared.
struct Part {
    types: (GoType, GoType),
    /// The member that holds them.
    member: Culprit,
    /// The index of the innermost pair of structs around them.
    around: Option<usize>,
}

/// What comes of comparing two types without their parts.
enum Outline {
    Settled(Layout),
    Elements(Vec<(GoType, GoType)>),
    Members(Vec<((GoType, GoType), Culprit)>),
}

impl<'m> Memory<'m> {
    pub fn new(universe: &'m Universe<'m>, manual: &'m ManualConversions) -> Self {
        Self { universe, manual, known: HashMap::default() }
    }

    /// Of two members. The generator compares copies of the types that it calls aliases, so a function for
    /// these themselves does not count.
    pub fn of_members(&mut self, from: &GoType, to: &GoType) -> Layout {
        let is_copied = self.universe.is_alias(from) || self.universe.is_alias(to);
        self.compare(from, to, !is_copied)
    }

    /// Types may hold themselves, and nest more deeply than the stack allows. So they are equal unless a
    /// pair of their parts is found that is not.
    pub fn compare(&mut self, from: &GoType, to: &GoType, mut heeds_functions: bool) -> Layout {
        let (mut seen, mut structs, mut answer) =
            (HashSet::default(), Vec::<Part>::new(), Layout::Equal);
        let types = (from.clone(), to.clone());
        let mut ahead = vec![Part { types, member: Culprit::default(), around: None }];
        while let Some(part) = ahead.pop() {
            let heeds_functions = std::mem::replace(&mut heeds_functions, true);
            if heeds_functions && !seen.insert(part.types.clone()) {
                continue;
            }
            match self.outline(&part, heeds_functions) {
                Outline::Elements(elements) => {
                    ahead.extend(elements.into_iter().map(|types| Part {
                        types,
                        member: part.member.clone(),
                        around: part.around,
                    }))
                }
                Outline::Members(members) => {
                    let around = Some(structs.len());
                    ahead.extend(members.into_iter().rev().map(|(types, member)| Part {
                        types,
                        member,
                        around,
                    }));
                    structs.push(part);
                }
                Outline::Settled(Layout::Equal) => {}
                Outline::Settled(layout) => {
                    for index in std::iter::successors(part.around, |&index| structs[index].around)
                    {
                        self.known.insert(structs[index].types.clone(), layout.clone());
                    }
                    match layout {
                        Layout::Unknown(_) => answer = layout,
                        _ => return layout,
                    }
                }
            }
        }
        for part in structs {
            self.known.entry(part.types).or_insert(Layout::Equal);
        }
        answer
    }

    /// `equal`, less its recursion.
    fn outline(&self, part: &Part, heeds_functions: bool) -> Outline {
        use Outline::{Elements, Members, Settled};
        let (from, to) = &part.types;
        let culprit =
            || Culprit { type_name: from.name().to_owned(), site: from.site().or(to.site()) };
        let pair = |first: &GoType, second: &GoType| (first.clone(), second.clone());
        if from == to {
            return Settled(Layout::Equal);
        }
        if let Some(known) = self.known.get(&part.types) {
            return Settled(known.clone());
        }
        if heeds_functions && self.manual.must_be_called(from, to) {
            let function = match self.manual.get(from, to) {
                Some(_) => function_name(from, to),
                None => function_name(to, from),
            };
            return Settled(Layout::Manual(function, culprit()));
        }
        match (self.universe.underlying(from), self.universe.underlying(to)) {
            (GoType::Builtin(first), GoType::Builtin(second)) if first == second => {
                Settled(Layout::Equal)
            }
            (GoType::Pointer(first), GoType::Pointer(second))
            | (GoType::Slice(first), GoType::Slice(second)) => {
                Elements(vec![pair(&first, &second)])
            }
            (GoType::Map(first_key, first), GoType::Map(second_key, second)) => {
                Elements(vec![pair(&first_key, &second_key), pair(&first, &second)])
            }
            (GoType::Struct(Some(first)), GoType::Struct(Some(second)))
                if first.len() == second.len() =>
            {
                let members = first.iter().zip(second.iter()).map(|(first, second)| {
                    let site = first.editable_site().or_else(|| second.editable_site());
                    (
                        pair(&first.of_type, &second.of_type),
                        Culprit { type_name: from.name().to_owned(), site },
                    )
                });
                Members(members.collect())
            }
            (GoType::Struct(Some(_)), GoType::Struct(Some(_))) => {
                Settled(Layout::Differs(culprit()))
            }
            (named @ GoType::Named(_), _) | (_, named @ GoType::Named(_)) => {
                Settled(Layout::Unknown(named))
            }
            (GoType::Struct(None), GoType::Struct(_)) => Settled(Layout::Unknown(from.clone())),
            (GoType::Struct(_), GoType::Struct(None)) => Settled(Layout::Unknown(to.clone())),
            _ => Settled(Layout::Differs(part.member.clone())),
        }
    }
}
