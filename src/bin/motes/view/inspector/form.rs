//! How any value of the model is laid out: a label and a line, with perhaps more rows beneath.

use egui::{ComboBox, Label, Ui};
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::hints;

/// Points for a label, and for each level that it is indented.
const LABEL: f32 = 104.0;
const INDENT: f32 = 9.0;

#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub textures: &'a [&'a str],
    /// Whether the numbers in colours are sRGB.
    pub encoded: bool,
    /// The struct whose fields these are.
    pub record: &'static str,
    pub depth: u8,
}

pub trait Edit: Sized {
    /// What a new one starts as.
    fn fresh() -> Self;
    /// Beside its label.
    fn line(&mut self, _: &mut Ui, _: Form) {}
    /// Beneath that.
    fn rows(&mut self, _: &mut Ui, _: Form) {}
}

impl Form<'_> {
    pub fn row(self, ui: &mut Ui, label: &str, value: &mut impl Edit) {
        ui.push_id(label, |ui| {
            self.labelled(ui, label, |ui| value.line(ui, self));
            value.rows(ui, self.deeper());
        });
    }

    pub fn deeper(self) -> Self {
        Self { record: "", depth: self.depth + 1, ..self }
    }

    pub fn indent(self, ui: &mut Ui) -> f32 {
        let indent = f32::from(self.depth) * INDENT;
        ui.add_space(indent);
        indent
    }

    pub fn labelled<R>(self, ui: &mut Ui, label: &str, line: impl FnOnce(&mut Ui) -> R) -> R {
        let row = ui.horizontal(|ui| {
            let width = (LABEL - self.indent(ui)).max(LABEL / 2.0);
            ui.allocate_ui(egui::vec2(width, ui.available_height()), |ui| {
                ui.set_width(width);
                let text = ui.add(Label::new(label.replace('_', " ")).truncate().selectable(false));
                hints::about(self.record, label).map(|hint| text.on_hover_text(hint))
            });
            ui.spacing_mut().item_spacing.x = 3.0;
            line(ui)
        });
        row.inner
    }
}

/// The width from here to the panel's edge, however wide a row has made its contents.
pub fn room(ui: &Ui) -> f32 {
    (ui.clip_rect().right() - ui.cursor().left() - 14.0).max(100.0)
}

/// A value that the widgets keep between frames.
pub fn remembered<T: Clone + Default + Send + Sync + 'static, R>(
    ui: &mut Ui,
    name: &str,
    show: impl FnOnce(&mut Ui, &mut T) -> R,
) -> R {
    let id = ui.scope_id().with(name);
    let mut value = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let result = show(ui, &mut value);
    ui.data_mut(|data| data.insert_temp(id, value));
    result
}

/// A drop-down list. Returns the index of another label than `current`, if one was picked.
pub fn pick<'a>(
    ui: &mut Ui,
    current: &str,
    labels: impl IntoIterator<Item = &'a str>,
) -> Option<usize> {
    let list =
        ComboBox::from_id_salt(ui.next_auto_id()).selected_text(current).width(0.0).height(420.0);
    let picked = list.show_ui(ui, |ui| {
        let clicked = |(_, label): &(_, &str)| {
            ui.selectable_label(*label == current, *label).clicked() && *label != current
        };
        labels.into_iter().enumerate().filter(clicked).last().map(|(index, _)| index)
    });
    picked.inner.flatten()
}

/// Reads as a `.ron` file does, so that what `text` leaves out has the format's defaults.
pub fn read<T: DeserializeOwned>(text: &str) -> ron::error::SpannedResult<T> {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions).from_str(text)
}

pub fn sample<T: DeserializeOwned>(text: &str) -> T {
    read(text).expect("a test reads every sample")
}

/// An enum of the model.
pub trait Choice: DeserializeOwned {
    /// Each variant's name, and its text as it starts.
    const SAMPLES: &[(&str, &str)];
    fn name(&self) -> &'static str;
}

/// Makes enums editable. Each variant names what it holds, and gives the text that follows its name in a sample.
macro_rules! choices {
    ($($type:ty {
        $($variant:ident $(($inner:ident))? $([$($nth:ident),*])? $({$($field:ident),*})? $(= $sample:literal)?),* $(,)?
    })*) => {
        $(impl Choice for $type {
            const SAMPLES: &[(&str, &str)] = &[$((stringify!($variant), concat!(stringify!($variant) $(, $sample)?))),*];

            #[allow(unreachable_patterns, reason = "most of the model's enums are non-exhaustive")]
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($variant),)*
                    _ => "",
                }
            }
        }

        #[allow(unused_variables, unreachable_patterns, clippy::single_match, reason = "not every enum has every kind of variant")]
        impl Edit for $type {
            fn fresh() -> Self {
                sample(Self::SAMPLES[0].1)
            }

            fn line(&mut self, ui: &mut Ui, form: Form) {
                if let Some(index) = pick(ui, self.name(), Self::SAMPLES.iter().map(|own| own.0)) {
                    *self = sample(Self::SAMPLES[index].1);
                }
                match self {
                    $($(Self::$variant($inner) => $inner.line(ui, form),)?)*
                    _ => {}
                }
            }

            fn rows(&mut self, ui: &mut Ui, form: Form) {
                match self {
                    $($(Self::$variant($inner) => $inner.rows(ui, form),)?)*
                    $($(Self::$variant($($nth),*) => { $(form.row(ui, stringify!($nth), $nth);)* })?)*
                    $($(Self::$variant { $($field),* } => { $(form.row(ui, stringify!($field), $field);)* })?)*
                    _ => {}
                }
            }
        })*

        #[test]
        fn every_choice_is_offered() {
            $(super::tests::check_choice::<$type>();)*
        }
    };
}

/// Makes structs editable. The fields after `;` are shown once they leave their defaults, or when all are asked for.
/// Those after `except` are shown by other code.
macro_rules! records {
    ($($type:ident $(= $sample:literal)? { $($field:ident),* $(; $($rare:ident),*)? } $([except $($other:ident),*])?)*) => {
        $(impl Edit for $type {
            fn fresh() -> Self {
                sample([$($sample,)? "()"][0])
            }

            fn rows(&mut self, ui: &mut Ui, form: Form) {
                let form = Form { record: stringify!($type), ..form };
                $(form.row(ui, stringify!($field), &mut self.$field);)*
                $(remembered(ui, stringify!($type), |ui, (all, shown): &mut (bool, Vec<&str>)| {
                    let usual = Self::default();
                    $(if self.$rare != usual.$rare && !shown.contains(&stringify!($rare)) {
                        shown.push(stringify!($rare));
                    }
                    if *all || shown.contains(&stringify!($rare)) {
                        form.row(ui, stringify!($rare), &mut self.$rare);
                    })*
                    ui.horizontal(|ui| {
                        form.indent(ui);
                        *all ^= ui.link(if *all { "fewer" } else { "more…" }).clicked();
                    });
                });)?
            }
        })*

        #[test]
        fn every_field_is_shown() {
            $(super::tests::check_record::<$type>(&[
                $(stringify!($field),)* $($(stringify!($rare),)*)? $($(stringify!($other),)*)?
            ]);)*
        }
    };
}

pub(super) use {choices, records};
