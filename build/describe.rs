//! Turns the model's declarations into the code that `view/inspector/model.rs` includes.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, ExprLit, Field, Ident, Item, Lit, Meta, Token, Visibility};

/// A struct or an enum of the model.
struct Type {
    name: Ident,
    attributes: Vec<Attribute>,
    is_public: bool,
    body: Body,
}

enum Body {
    /// A `record!`, in which every field has a default.
    Record(Vec<Field>),
    Struct(Vec<Field>),
    Enum(Vec<syn::Variant>),
}

/// Describes every type that is declared in the files of `folder`.
pub fn model(folder: &str) -> TokenStream {
    let files = std::fs::read_dir(folder).expect("the model's folder is readable");
    let mut paths: Vec<_> = files.flatten().map(|file| file.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    paths.sort();
    // A file that does not parse is skipped, since the compiler reports its error better.
    let parse = |path| syn::parse_file(&std::fs::read_to_string(path).ok()?).ok();
    let items = paths.iter().filter_map(parse).flat_map(|file| file.items);
    // The private types that matter are the forms that a file has in place of a public type.
    let types: Vec<_> = items
        .filter_map(Type::declared_by)
        .filter(|ty| {
            ty.is_public
                || (matches!(ty.body, Body::Record(_)) && ty.fields().iter().any(is_documented))
        })
        .collect();

    let code = types.iter().map(Type::code);
    let listed = types.iter().map(|ty| {
        let (name, constant) = (&ty.name, ty.constant());
        match ty.is_derived() {
            true => quote!((&#constant, Some(default_texts::<effect::#name>))),
            false => quote!((&#constant, None)),
        }
    });
    quote! {
        #(#code)*

        #[cfg(test)]
        pub static TYPES: &[(&Info, Option<DefaultTexts>)] = &[#(#listed),*];
    }
}

impl Type {
    fn declared_by(item: Item) -> Option<Self> {
        let (name, attributes, visibility, body) = match item {
            Item::Struct(item) => {
                (item.ident, item.attrs, item.vis, Body::Struct(item.fields.into_iter().collect()))
            }
            Item::Enum(item) => {
                (item.ident, item.attrs, item.vis, Body::Enum(item.variants.into_iter().collect()))
            }
            Item::Macro(item) if item.mac.path.segments.last()?.ident == "record" => {
                parse_record.parse2(item.mac.tokens).ok()?
            }
            _ => return None,
        };
        let is_public = matches!(visibility, Visibility::Public(_));
        Some(Self { name, attributes, is_public, body })
    }

    fn fields(&self) -> &[Field] {
        match &self.body {
            Body::Record(fields) | Body::Struct(fields) => fields,
            Body::Enum(_) => &[],
        }
    }

    fn constant(&self) -> Ident {
        format_ident!("{}", self.name.to_string().to_uppercase())
    }

    /// Whether a file holds the type field by field, so that its widgets can be derived too.
    fn is_derived(&self) -> bool {
        let derived = matches!(self.body, Body::Record(_))
            || mentions(&self.attributes, "derive", "Deserialize");
        let named = self.fields().iter().all(|field| field.ident.is_some());
        self.is_public && derived && named && !mentions(&self.attributes, "serde", "from")
    }

    fn code(&self) -> TokenStream {
        let (name, constant) = (&self.name, self.constant());
        let (kind, children, arms): (_, Vec<_>, Vec<_>) = match &self.body {
            Body::Enum(variants) => {
                let arms = variants.iter().enumerate().map(|(index, variant)| {
                    let name = &variant.ident;
                    arm(quote!(Self::#name), index, &variant.fields)
                });
                (quote!(Enum), variants.iter().map(variant_info).collect(), arms.collect())
            }
            Body::Record(fields) | Body::Struct(fields) => {
                let is_record = matches!(self.body, Body::Record(_));
                let is_text = mentions(&self.attributes, "serde", "from");
                let fields = fields.iter().filter(|field| {
                    let is_written = !is_text && !mentions(&field.attrs, "serde", "skip");
                    is_written && (self.is_derived() || is_documented(field))
                });
                let infos = fields.clone().map(|field| field_info(field, is_record));
                (quote!(Struct), infos.collect(), vec![arm(quote!(Self), 0, fields)])
            }
        };
        let info = info(&name.to_string(), &self.attributes, kind, &children);
        let derived = self.is_derived().then(|| {
            let (variants, fields): (Vec<_>, Vec<_>) = arms.into_iter().unzip();
            quote! {
                impl Described for effect::#name {
                    const INFO: &'static Info = &#constant;

                    fn variant_index(&self) -> usize {
                        match self { #(#variants,)* _ => unreachable!() }
                    }

                    fn fields_mut(&mut self) -> Vec<&mut dyn Property> {
                        match self { #(#fields,)* _ => unreachable!() }
                    }
                }
            }
        });
        quote!(pub const #constant: Info = #info; #derived)
    }
}

/// Parses the input of `record!`.
fn parse_record(input: ParseStream) -> syn::Result<(Ident, Vec<Attribute>, Visibility, Body)> {
    let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
    input.parse::<Token![struct]>()?;
    let name = input.parse()?;
    if input.peek(syn::token::Bracket) {
        input.parse::<proc_macro2::Group>()?;
    }
    let body;
    syn::braced!(body in input);
    let field_and_default = |input: ParseStream| {
        let field = Field::parse_named(input)?;
        input.parse::<Token![=]>()?;
        input.parse::<Expr>().map(|_| field)
    };
    let fields = body.parse_terminated(field_and_default, Token![,])?;
    Ok((name, attributes, visibility, Body::Record(fields.into_iter().collect())))
}

/// The arms of `variant_index` and `fields_mut` for a struct or one variant.
fn arm<'a>(
    path: TokenStream,
    index: usize,
    fields: impl IntoIterator<Item = &'a Field>,
) -> (TokenStream, TokenStream) {
    let bind = |(position, field): (usize, &Field)| {
        let member = field.ident.clone().map_or(position.into(), syn::Member::Named);
        (member, format_ident!("field_{position}"))
    };
    let (members, names): (Vec<_>, Vec<_>) = fields.into_iter().enumerate().map(bind).unzip();
    (
        quote!(#path { .. } => #index),
        quote!(#path { #(#members: #names,)* .. } => vec![#(#names),*]),
    )
}

fn variant_info(variant: &syn::Variant) -> TokenStream {
    let fields: Vec<_> = variant.fields.iter().map(|field| field_info(field, false)).collect();
    info(&variant.ident.to_string(), &variant.attrs, quote!(Variant), &fields)
}

fn field_info(field: &Field, in_record: bool) -> TokenStream {
    let name = field.ident.as_ref().map(Ident::to_string).unwrap_or_default();
    let rust_type = field.ty.to_token_stream().to_string().replace(' ', "");
    let required = !in_record && !mentions(&field.attrs, "serde", "default");
    info(&name, &field.attrs, quote!(Field { rust_type: #rust_type, required: #required }), &[])
}

/// An `Info`, with what the doc comment and the other `attributes` say.
fn info(
    name: &str,
    attributes: &[Attribute],
    kind: TokenStream,
    children: &[TokenStream],
) -> TokenStream {
    let (mut prose, mut example, mut for_scripts) = (Vec::new(), String::new(), false);
    for line in doc_lines(attributes) {
        if let Some(text) = line.strip_prefix("Example: ") {
            example = text.trim_matches('`').to_owned();
        } else if let Some(advice) = line.strip_prefix("Script option.") {
            for_scripts = true;
            prose.push(advice.trim().to_owned());
        } else {
            prose.push(line);
        }
    }
    prose.retain(|line| !line.is_empty());
    let doc = without_links(&prose.join(" "));
    let advanced = attributes.iter().any(|attribute| attribute.path().is_ident("advanced"));
    quote!(Info {
        name: #name, doc: #doc, example: #example, advanced: #advanced, for_scripts: #for_scripts,
        kind: Kind::#kind, children: &[#(#children),*],
    })
}

fn doc_lines(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    })
}

/// Keeps only the text of rustdoc's links, whose targets mean nothing outside rustdoc.
fn without_links(doc: &str) -> String {
    let (mut plain, mut in_code, mut characters) = (String::new(), false, doc.chars().peekable());
    while let Some(character) = characters.next() {
        in_code ^= character == '`';
        if in_code || !matches!(character, '[' | ']') {
            plain.push(character);
        } else if character == ']' && characters.peek() == Some(&'(') {
            characters.find(|&character| character == ')');
        }
    }
    plain
}

fn is_documented(field: &Field) -> bool {
    doc_lines(&field.attrs).next().is_some()
}

/// Whether there is an attribute such as `#[name(.., word, ..)]`.
fn mentions(attributes: &[Attribute], name: &str, word: &str) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let mut tokens =
        lists.filter(|list| list.path.is_ident(name)).flat_map(|list| list.tokens.clone());
    tokens.any(|token| token.to_string() == word)
}
