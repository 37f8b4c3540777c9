// The fallback mask says which particles `splat` has left for quads. Each block of SIEVE_BLOCK pages has a row
// with the number of those in it and before it, and then a mask for each page.

import package::abi::FALLBACK_BLOCK;

// The row of a page's block, and its own. Pages count from the segment's first.
fn fallback_rows(page: u32) -> vec2u {
    return page / FALLBACK_BLOCK * (FALLBACK_BLOCK + 1u) + vec2u(0u, 1u + page % FALLBACK_BLOCK);
}
