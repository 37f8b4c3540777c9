// The fallback mask marks the particles that `splat` has left to be drawn as quads. Each block of FALLBACK_BLOCK pages
// has a header row, and then a row with a bit mask for each page. The header counts the marked particles in the block
// (x) and in all earlier blocks (y).

import package::abi::FALLBACK_BLOCK;

// Returns the header row of a page's block (x) and the page's own row (y). `page` counts from the batch's first page,
// and `first_mask` is the batch's first row.
fn fallback_rows(first_mask: u32, page: u32) -> vec2u {
    return first_mask + page / FALLBACK_BLOCK * (FALLBACK_BLOCK + 1u) + vec2u(0u, 1u + page % FALLBACK_BLOCK);
}
