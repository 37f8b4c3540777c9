//! A pass's `texture_unit` blocks.

use glam::Vec4;

use super::TextureLookup;
use crate::effect::{Address, Blend, Combine, Filter, Layer, Recolour};
use crate::formats::assets;
use crate::formats::script::{block::Block, line::Line};
use crate::formats::source::Word;
use crate::limits;

const ADDRESSES: [(&str, Address); 4] = [
    ("wrap", Address::Wrap),
    ("clamp", Address::Clamp),
    ("mirror", Address::Mirror),
    ("border", Address::Border),
];

const COMBINES: [(&str, Combine); 4] = [
    ("modulate", Combine::Modulate),
    ("replace", Combine::Replace),
    ("add", Combine::Add),
    ("alpha_blend", Combine::AlphaBlend),
];

/// A `texture` or `anim_texture` attribute.
#[derive(Default)]
struct TextureFiles {
    names: Vec<Word>,
    /// If set, the only name stands for this many frames: `name_0`, `name_1` and so on.
    numbered: Option<u32>,
    period: f32,
    recolour: Option<Recolour>,
    no_mipmaps: bool,
}

/// `blend` decides which placeholder replaces a missing image.
pub(super) fn layers(pass: &Block, textures: &TextureLookup, blend: Blend) -> Vec<Layer> {
    let mut units = pass.blocks("texture_unit");
    let read = |node| pass.inner(node, |unit| layer(unit, textures, blend));
    let layers = units.by_ref().filter_map(read).take(limits::TEXTURE_LAYERS).collect();
    if let Some(extra) = units.next() {
        let most = limits::TEXTURE_LAYERS;
        pass.report
            .warn(&extra.keyword, format!("texture units after the first {most} are ignored"));
    }
    layers
}

fn layer(unit: &Block, textures: &TextureLookup, blend: Blend) -> Option<Layer> {
    unit.ignore(&[
        "max_anisotropy",
        "mipmap_bias",
        "tex_coord_set",
        "colour_op_multipass_fallback",
    ]);
    unit.unsupported(&[
        "cubic_texture",
        "content_type",
        "env_map",
        "colour_op_ex",
        "alpha_op_ex",
        "scroll",
        "scroll_anim",
        "rotate",
        "rotate_anim",
        "scale",
        "wave_xform",
        "transform",
        "sampler_ref",
    ]);
    let mut files = unit.get(&["texture", "anim_texture"], files).unwrap_or_default();
    let alias = unit.get(&["texture_alias"], Line::text).or(unit.node.values.first().cloned());
    if let Some(file) = alias.and_then(|alias| textures.aliases.get(&alias.name())) {
        files.numbered =
            files.numbered.or((files.names.len() > 1).then_some(files.names.len() as u32));
        files.names = vec![(*file).clone()];
    }

    let address = unit.get(&["tex_address_mode"], |line| {
        let u = line.only(0..1)?.choice(&ADDRESSES)?;
        Some([u, line.only(1..2).map_or(Some(u), |v| v.choice(&ADDRESSES))?])
    });
    let [minify, magnify, mipmaps] = unit.get(&["filtering"], filtering).unwrap_or(BILINEAR);
    let mut layer = Layer {
        frames: Vec::new(),
        period: files.period,
        address: address.unwrap_or([Address::Wrap; 2]),
        border: unit.colour("tex_border_colour").unwrap_or(Vec4::W),
        minify: minify.unwrap_or(Filter::Nearest),
        magnify: magnify.unwrap_or(Filter::Nearest),
        mipmaps: mipmaps.filter(|_| !files.no_mipmaps),
        combine: unit
            .get(&["colour_op"], |line| line.choice(&COMBINES))
            .unwrap_or(Combine::Modulate),
        raw: true,
    };
    for (name, word) in files.each() {
        layer.frames.push(textures.assets.texture(&name, files.recolour, word, unit.report));
    }
    assets::fill_missing_images(&mut layer, blend);
    (!layer.frames.is_empty()).then_some(layer)
}

impl TextureFiles {
    /// Each frame's file name, and the word that names it.
    fn each(&self) -> Vec<(String, &Word)> {
        let (Some(count), [word]) = (self.numbered, &self.names[..]) else {
            return self.names.iter().map(|word| (word.name(), word)).collect();
        };
        let name = word.name();
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        (0..count).map(|frame| (format!("{stem}_{frame}{extension}"), word)).collect()
    }
}

fn files(line: Line) -> Option<TextureFiles> {
    let (words, most) = (line.values, limits::TEXTURE_FRAMES);
    if line.key == "texture" {
        // An unquoted name may have spaces: it runs to the word with the extension.
        let length = words.iter().position(|word| word.text().contains('.')).map_or(1, |at| at + 1);
        let has = |option| words[length..].iter().any(|word| word.is(option));
        let names = Word::spanning(&words[..length]).into_iter().collect();
        let recolours = [("alpha", Recolour::GreyAsAlpha), ("gamma", Recolour::Gamma)];
        let recolour = recolours.into_iter().find(|(option, _)| has(option)).map(|found| found.1);
        return Some(TextureFiles {
            names,
            recolour,
            no_mipmaps: has("0"),
            ..TextureFiles::default()
        });
    }
    let last = words.len() - 1;
    if last == 0 || last > most {
        return line.reject(line.keyword, &format!("expected 1 to {most} frames, and a duration"));
    }
    let period = line.only(last..last + 1)?.number()?;
    let is_numbered = last == 2 && words[1].text().parse::<f32>().is_ok();
    let numbered = if is_numbered { Some(line.only(1..2)?.count(most as u32)?) } else { None };
    let names = words[..if is_numbered { 1 } else { last }].to_vec();
    Some(TextureFiles { names, numbered, period, ..TextureFiles::default() })
}

/// The minification, magnification and mipmap filters.
type Filters = [Option<Filter>; 3];

const BILINEAR: Filters = [Some(Filter::Linear), Some(Filter::Linear), Some(Filter::Nearest)];

fn filtering(line: Line) -> Option<Filters> {
    let (nearest, linear) = (Some(Filter::Nearest), Some(Filter::Linear));
    if line.values.len() < 3 {
        return line.choice(&[
            ("none", [nearest, nearest, None]),
            ("bilinear", BILINEAR),
            ("trilinear", [linear; 3]),
            ("anisotropic", [linear; 3]),
        ]);
    }
    let filters = [("none", None), ("point", nearest), ("linear", linear), ("anisotropic", linear)];
    let each = |index: usize| line.only(index..index + 1)?.choice(&filters);
    Some([each(0)?, each(1)?, each(2)?])
}
