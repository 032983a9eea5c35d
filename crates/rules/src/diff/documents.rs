//! Pairs the OpenAPI documents of two sides.
//!
//! The documents of one server form one API, and models and paths move between its files, so they are
//! compared together. Documents that define one name differently are compared one by one.

use crdvet_document::Node;
use crdvet_schema::OpenApi;
use foldhash::{HashMap, HashSet};

/// A document, with its path from the top of its side.
pub(super) type Named<'d, 'a> = (&'a str, &'d OpenApi<'a>);

/// The old and the new documents of each comparison.
pub(super) fn pair<'d, 'a>(
    old: &[Named<'d, 'a>],
    new: &[Named<'d, 'a>],
) -> Vec<[Vec<&'d OpenApi<'a>>; 2]> {
    let [old_clashes, new_clashes] = [old, new].map(has_name_clash);
    let mut partners = by_path(old, new);
    by_shared_names(old, new, &mut partners);
    partners.retain(|&(old, new)| old_clashes[old] || new_clashes[new]);
    let rest = |side: &[Named<'d, 'a>], paired: HashSet<usize>| -> Vec<_> {
        let left = side.iter().enumerate().filter(|(position, _)| !paired.contains(position));
        left.map(|(_, (_, document))| *document).collect()
    };
    let (old_paired, new_paired) = partners.iter().copied().unzip();
    let together = [rest(old, old_paired), rest(new, new_paired)];
    let apart = partners.iter().map(|&(in_old, in_new)| [vec![old[in_old].1], vec![new[in_new].1]]);
    apart.chain([together]).collect()
}

/// A model's name, or a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum OpenApiName<'a> {
    Model(&'a str),
    Path(&'a str),
}

fn names<'a>(
    document: &OpenApi<'a>,
) -> impl Iterator<Item = (OpenApiName<'a>, Node<'a>)> + use<'a> {
    let entries = |map: Option<Node<'a>>| map.into_iter().flat_map(Node::entries);
    let models = entries(document.definitions_node())
        .map(|model| (OpenApiName::Model(model.name), model.value));
    let paths = entries(document.node().get("paths"))
        .map(|path| (OpenApiName::Path(path.name), path.value));
    models.chain(paths)
}

/// Says of each document whether another has one of its paths, or another model under one of its names.
fn has_name_clash<'a>(side: &[Named<'_, 'a>]) -> Vec<bool> {
    struct NameUses<'a> {
        first: Node<'a>,
        positions: Vec<usize>,
        clash: bool,
    }
    let mut by_name = HashMap::default();
    for (position, (_, document)) in side.iter().enumerate() {
        for (name, node) in names(document) {
            let holders = by_name.entry(name).or_insert(NameUses {
                first: node,
                positions: Vec::new(),
                clash: false,
            });
            if !holders.clash && !holders.positions.is_empty() {
                holders.clash =
                    !(matches!(name, OpenApiName::Model(_)) && holders.first.same_value(node));
            }
            holders.positions.push(position);
        }
    }
    let mut clashes = vec![false; side.len()];
    for holders in by_name.into_values().filter(|holders| holders.clash) {
        for position in holders.positions {
            clashes[position] = true;
        }
    }
    clashes
}

fn by_path(old: &[Named<'_, '_>], new: &[Named<'_, '_>]) -> Vec<(usize, usize)> {
    let mut unpaired = HashMap::<&str, Vec<_>>::default();
    for (position, (path, _)) in old.iter().enumerate().rev() {
        unpaired.entry(*path).or_default().push(position);
    }
    let partner = |(position, (path, _)): (usize, &Named<'_, '_>)| {
        Some((unpaired.get_mut(*path)?.pop()?, position))
    };
    new.iter().enumerate().filter_map(partner).collect()
}

/// For files that were renamed. A pair shares more than half of the old document's names.
fn by_shared_names<'a>(
    old: &[Named<'_, 'a>],
    new: &[Named<'_, 'a>],
    partners: &mut Vec<(usize, usize)>,
) {
    /// A name that more documents share does not help to pair them.
    const MOST_HOLDERS: usize = 64;
    let (mut old_paired, mut new_paired): (HashSet<_>, HashSet<_>) =
        partners.iter().copied().unzip();
    let (mut holders, mut sizes) = (HashMap::<_, Vec<_>>::default(), vec![0; old.len()]);
    for (position, (_, document)) in old.iter().enumerate() {
        if old_paired.contains(&position) {
            continue;
        }
        for (name, node) in names(document) {
            holders.entry(name).or_default().push((position, node));
            sizes[position] += 1;
        }
    }
    // How many names each pair shares, and how many of those are unchanged.
    let mut scores = HashMap::<_, (usize, usize)>::default();
    for (position, (_, document)) in new.iter().enumerate() {
        if new_paired.contains(&position) {
            continue;
        }
        for (name, node) in names(document) {
            for (holder, before) in holders.get(&name).into_iter().flatten().take(MOST_HOLDERS) {
                let (shared, unchanged) = scores.entry((*holder, position)).or_default();
                *shared += 1;
                *unchanged += usize::from(before.written_alike(node));
            }
        }
    }
    let mut scores: Vec<_> = scores.into_iter().collect();
    scores.retain(|&((old, _), (shared, _))| shared * 2 > sizes[old]);
    scores.sort_by_key(|&(pair, score)| (std::cmp::Reverse(score), pair));
    for ((old, new), _) in scores {
        if !old_paired.contains(&old) && new_paired.insert(new) {
            old_paired.insert(old);
            partners.push((old, new));
        }
    }
}
