//! Writes an edited effect into its author's text.
//!
//! Three texts are compared: the author's, and what [`Effect::to_ron`] writes before and after the edit. Wherever the last
//! two agree, the author's words stay.

use super::syntax::{Group, Item, Syntax, parse};
use crate::{Effect, Error, limits};

/// Lists that are longer than this, such as a grid's vectors, are matched by position and not by searching.
const LONGEST_SEARCHED: usize = 512;
const INDENT: &str = "    ";

impl Effect {
    /// As [`Effect::to_ron`], but keeps the comments, the order and the layout of `original` wherever this effect agrees
    /// with it. Changing one number then changes one line. A comment moves with the part that it stands above, and is
    /// removed with it. A file in an older format stays in that, unless an edit means something else there.
    ///
    /// # Errors
    /// As [`Effect::to_ron`].
    pub fn update_ron(&self, original: &str) -> Result<String, Error> {
        let read = |text: &str| super::ron_options().from_str::<Self>(text).ok();
        let after = self.to_ron()?;
        let relabelled = read(original).and_then(|_| in_latest_version(original));
        let mut bases = Vec::new();
        for original in [original].into_iter().chain(relabelled.as_deref()) {
            bases.extend(
                read(original)
                    .map(|before| before.to_ron())
                    .transpose()?
                    .map(|before| (original, before)),
            );
        }
        let (trees, (_, new, _)) = (
            Vec::from_iter(
                bases.iter().map(|(original, before)| (parse(original), parse(before).1)),
            ),
            parse(&after),
        );
        // An author can spell a value in a form that the edit does not fit into. Larger parts are then replaced.
        for depth in (1..=limits::NESTING).rev() {
            for ((head, own, tail), old) in &trees {
                let text = format!("{head}{}{tail}", merge(own, old, &new, "", depth));
                if read(&text).is_some_and(|effect| effect.to_ron().as_ref() == Ok(&after)) {
                    return Ok(text);
                }
            }
        }
        Ok(after)
    }
}

/// The text with only its version raised, or `None` if that is the latest.
fn in_latest_version(text: &str) -> Option<String> {
    let version = super::spans::entry(text, "version")?;
    let (at, latest) =
        (version.as_ptr().addr() - text.as_ptr().addr(), Effect::FORMAT_VERSION.to_string());
    (version != latest).then(|| [&text[..at], &latest, &text[at + version.len()..]].concat())
}

/// The text for a value that the author wrote as `own`, and that has changed from `old` to `new`. `indent` is that of its
/// line. Below `depth` levels, a changed value is replaced whole.
fn merge(own: &Syntax, old: &Syntax, new: &Syntax, indent: &str, depth: usize) -> String {
    if is_same(old, new) {
        return own.text.into();
    }
    let (Some(own_group), Some(old_group), Some(new_group), 1..) =
        (&own.group, &old.group, &new.group, depth)
    else {
        return fresh(new, indent);
    };
    if let (("Some", _), [inner]) = (own_group.kind(), &own_group.items[..]) {
        let value = merge(&inner.value, old, new, indent, depth - 1);
        return write(own_group, vec![(Some(inner), inner.label, value)], indent);
    }
    let groups = [own_group, old_group, new_group];
    let items = || groups.iter().flat_map(|group| &group.items);
    // A struct's name is optional, so the author may have one where motes writes none.
    let is_named_alike = own_group.kind() == new_group.kind() || new_group.kind().0.is_empty();
    if old_group.kind() != new_group.kind()
        || own_group.kind().1 != new_group.kind().1
        || !is_named_alike
    {
        return fresh(new, indent);
    }
    let pairs = if items().all(|item| !item.label.is_empty()) {
        pair_fields(groups)
    } else if items().all(|item| item.label.is_empty())
        && own_group.items.len() <= old_group.items.len()
    {
        pair_items(groups)
    } else {
        return fresh(new, indent);
    };
    let inner_indent = item_indent(own_group, indent);
    let rows = pairs.into_iter().map(|Pair { own, old, new }| {
        let indent = own.and_then(|own| line_indent(own.leading)).unwrap_or(&inner_indent);
        let value = match (own, old, new) {
            (Some(own), Some(old), Some(new)) => {
                merge(&own.value, &old.value, &new.value, indent, depth - 1)
            }
            (_, _, Some(new)) => fresh(&new.value, indent),
            _ => own.map_or("", |own| own.value.text).into(),
        };
        (own, own.or(new).map_or("", |item| item.label), value)
    });
    write(own_group, rows.collect(), indent)
}

/// Whether two values that motes wrote are equal. Their indents and line breaks may differ.
fn is_same(a: &Syntax, b: &Syntax) -> bool {
    let (Some(a), Some(b)) = (&a.group, &b.group) else { return a.text == b.text };
    let is_same_item = |(a, b): (&Item, &Item)| a.label == b.label && is_same(&a.value, &b.value);
    a.opening == b.opening
        && a.items.len() == b.items.len()
        && a.items.iter().zip(&b.items).all(is_same_item)
}

/// One item of the result, in each of the three texts that has it.
struct Pair<'a> {
    own: Option<&'a Item<'a>>,
    old: Option<&'a Item<'a>>,
    new: Option<&'a Item<'a>>,
}

/// The author's fields stay in their order. A new one follows the field that motes writes before it.
fn pair_fields<'a>([own, old, new]: [&'a Group<'a>; 3]) -> Vec<Pair<'a>> {
    let pair = |key: &str| Pair { own: own.field(key), old: old.field(key), new: new.field(key) };
    // A field that motes writes in neither text is a default that the author has spelt out.
    let mut pairs: Vec<_> = own.items.iter().map(|item| pair(item.key())).collect();
    pairs.retain(|pair| pair.new.is_some() || pair.old.is_none());
    let mut at = 0;
    for item in &new.items {
        let is_unchanged =
            old.field(item.key()).is_some_and(|old| is_same(&old.value, &item.value));
        match pairs.iter().position(|pair| pair.own.is_some_and(|own| own.key() == item.key())) {
            Some(position) => at = position + 1,
            None if is_unchanged => {}
            None => {
                pairs.insert(at, pair(item.key()));
                at += 1;
            }
        }
    }
    pairs
}

/// Finds the old item that each new one came from, by ever weaker likenesses.
fn pair_items<'a>([own, old, new]: [&'a Group<'a>; 3]) -> Vec<Pair<'a>> {
    let name = |node: &Syntax<'a>| Some(node.group.as_ref()?.field("name")?.value.text);
    let kind = |node: &Syntax<'a>| node.group.as_ref().map(Group::kind);
    let is_tuple = new.kind().1 == Some('(');
    let is_like = |likeness: u8, a: &Syntax<'a>, b: &Syntax<'a>| match likeness {
        0 => is_same(a, b),
        1 => name(a).is_some() && name(a) == name(b),
        _ => kind(a) == kind(b),
    };
    let (mut sources, mut is_taken) = (vec![None; new.items.len()], vec![false; old.items.len()]);
    for likeness in 0..3 {
        // Each likeness is tried in place first, so that equal items do not swap their comments.
        for searches in [false, !is_tuple && old.items.len() <= LONGEST_SEARCHED] {
            for (nth, item) in new.items.iter().enumerate() {
                let mut candidates =
                    if searches { 0..old.items.len() } else { nth..old.items.len().min(nth + 1) };
                sources[nth] = sources[nth].or_else(|| {
                    let found = candidates.find(|at| {
                        !is_taken[*at] && is_like(likeness, &old.items[*at].value, &item.value)
                    });
                    found.inspect(|at| is_taken[*at] = true)
                });
            }
        }
    }
    let pair = |(source, new): (Option<usize>, _)| Pair {
        own: source.and_then(|at| own.items.get(at)),
        old: source.map(|at| &old.items[at]),
        new: Some(new),
    };
    let mut pairs: Vec<_> = sources.into_iter().zip(&new.items).map(pair).collect();
    // The author may leave out a tuple's last item, such as an alpha of 1.
    pairs.pop_if(|last| {
        last.own.is_none()
            && last.old.zip(last.new).is_some_and(|(old, new)| is_same(&old.value, &new.value))
    });
    pairs
}

/// The indent of the line that `spaces` end on, if they have a line break.
fn line_indent(spaces: &str) -> Option<&str> {
    let line = spaces.rsplit_once('\n')?.1;
    Some(&line[..line.len() - line.trim_start().len()])
}

fn item_indent(group: &Group, outer: &str) -> String {
    group.items.iter().find_map(|item| line_indent(item.leading)).unwrap_or(outer).into()
}

/// Writes the author's brackets round these items. Each has the author's item if there is one, a label and a value.
fn write(own: &Group, rows: Vec<(Option<&Item>, &str, String)>, indent: &str) -> String {
    let has_lines = own.items.last().is_some_and(|last| last.leading.contains('\n'));
    let ends_in_comma = own.items.last().is_some_and(|last| last.before_comma.is_some());
    let line_break = format!("\n{}", item_indent(own, indent));
    let (mut text, mut in_comment, count) = (own.opening.to_owned(), false, rows.len());
    for (nth, (item, label, value)) in rows.into_iter().enumerate() {
        let spaces = |item: &&Item| item.leading.trim_matches([' ', '\t']).is_empty();
        let usual = match own.items.get(nth.min(1)).filter(spaces) {
            _ if in_comment || (has_lines && item.is_none()) => &line_break,
            Some(there) => there.leading,
            None if nth == 0 => "",
            None => " ",
        };
        let is_in_place =
            |item: &Item| own.items.get(nth).is_some_and(|there| std::ptr::eq(there, item));
        let kept = item.filter(|item| !spaces(item) || is_in_place(item)).map(|item| item.leading);
        text += kept.filter(|leading| !in_comment || leading.starts_with('\n')).unwrap_or(usual);
        text.extend([label, &value, item.and_then(|item| item.before_comma).unwrap_or("")]);
        text += if nth + 1 < count || ends_in_comma { "," } else { "" };
        let remark = item.map_or("", |item| item.remark);
        text += remark;
        in_comment = !remark.is_empty();
    }
    if in_comment && !own.closing.starts_with('\n') {
        text.extend(["\n", indent]);
    }
    text + own.closing
}

/// A value as motes writes it, for a line with this indent. Whole numbers lose their `.0`, as people write them.
fn fresh(node: &Syntax, indent: &str) -> String {
    let Some(group) = &node.group else {
        return node.text.strip_suffix(".0").unwrap_or(node.text).into();
    };
    let inner = format!("{indent}{INDENT}");
    let items =
        group.items.iter().map(|item| format!("{}{}", item.label, fresh(&item.value, &inner)));
    let (items, bracket) = (items.collect::<Vec<_>>(), group.closing.trim_start());
    match node.text.contains('\n') {
        true => format!(
            "{}\n{inner}{},\n{indent}{bracket}",
            group.opening,
            items.join(&format!(",\n{inner}"))
        ),
        false => format!("{}{}{bracket}", group.opening, items.join(", ")),
    }
}
