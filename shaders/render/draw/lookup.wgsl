// Where a fragment reads its textures.

// Stands for the cell of a lookup that need not be kept within its cell.
const ANY_CELL = -1.0;

struct Lookup {
    uv: vec2f,
    // The derivatives of `uv`, per pixel in x and in y. They choose the mipmap.
    slopes: mat2x2f,
    // The number of the sheet's cell. Interpolation may have taken it slightly off a whole number.
    cell: f32,
}

@if(DRAWING) fn lookup_at(uv: vec2f, cell: f32) -> Lookup {
    return Lookup(uv, mat2x2f(dpdx(uv), dpdy(uv)), cell);
}

// A compute shader has no derivatives, so the splat kernel sets these for each quad.
var<private> uv_slopes: mat2x2f;

@if(!DRAWING) fn lookup_at(uv: vec2f, cell: f32) -> Lookup {
    return Lookup(uv, uv_slopes, cell);
}
