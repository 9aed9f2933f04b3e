// Textures and surfaces.
#include "isa/families/families.hpp"
#include "isa/module.hpp"

namespace warpemu::isa::families {
namespace {

std::string_view bad_fetch(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if ((modifiers.type() == Type::f16x2) != (modifiers.vector == 2)) return "the result is .v2.f16x2, or else .v4";
  const Operand& last = instruction.operands.back();
  const bool compares = last.type == Type::f32 && last.kind != Operand::Kind::absent;
  return compares && modifiers.types[1] != Type::f32 ? "a depth comparison needs .f32 coordinates" : "";
}

std::string_view too_wide(const Instruction& instruction) {
  const bool fits = instruction.modifiers.vector * bits_of(instruction.modifiers.type()) <= 128;
  return fits ? "" : "a vector holds at most 128 bits";
}

std::string_view bad_reduction(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  const Type type = modifiers.type();
  if (modifiers.has("and") || modifiers.has("or")) return type == Type::b32 ? "" : ".and and .or take .b32";
  if (modifiers.has("p") != (kind_of(type) == TypeKind::bits)) return ".p takes a bit type, and .b an integer type";
  return modifiers.has("add") && (type == Type::s64 || type == Type::b64) ? "the only .add of 64 bits is .u64" : "";
}

// clang-format off
constexpr Page pages[] = {
    {.name = "tex",
     .help = "Samples a texture at the coordinates `c`, which in a layered or multisampled one start with an index. `lod` "
             "or two gradients pick the mipmap level, `offset` moves by whole texels, and `depth` is compared with each "
             "texel. `p` says whether the texels are resident.",
     .example = "tex.2d.v4.f32.f32 {%f3, %f4, %f5, %f6}, [%rd1, {%f1, %f2}];",
     .where = ".mip = .base .level .grad; .vec = .v4 .v2; .dtype = .u32 .s32 .f16 .f16x2 .f32; .ctype = .s32 .f32; "
              "d: vector; a: texref; sampler: samplerref; lod: .ctype if .level; depth: f32",
     .needs = "sampler: ptx 1.5; .a1d|.a2d: ptx 2.3; .cube|.acube: ptx 3.0; .mip: ptx 3.1 sm_20; .2dms|.a2dms: ptx 3.2 sm_30; "
              ".f16|.f16x2: ptx 4.2 sm_53; offset: ptx 4.3 sm_30; depth: ptx 4.3 sm_30; .grad .cube|.acube: ptx 4.3; p: ptx 7.1 sm_60",
     .forms = {
         Form{"tex{.mip}.1d.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, offset}{, depth}",
              "c: .ctype x1 padded; dx, dy: f32 x1 if .grad; offset: s32 x1 padded", "", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.2d.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, offset}{, depth}",
              "c: .ctype x2 padded; dx, dy: f32 x2 if .grad; offset: s32 x2 padded", "", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.3d.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, offset}",
              "c: .ctype x4; dx, dy: f32 x4 if .grad; offset: s32 x4", "", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.a1d.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, offset}{, depth}",
              "c: .ctype x2 padded layered; dx, dy: f32 x1 if .grad; offset: s32 x1 padded", "", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.a2d.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, offset}{, depth}",
              "c: .ctype x4 layered; dx, dy: f32 x2 if .grad; offset: s32 x2 padded", "", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.cube.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, depth}",
              ".ctype = .f32; c: f32 x4; dx, dy: f32 x4 if .grad", "sm_20", Unit::texture}.unless(bad_fetch),
         Form{"tex{.mip}.acube.vec.dtype.ctype d{|p}, [a{, sampler}, c]{, lod}{, dx, dy}{, depth}",
              ".ctype = .f32; c: f32 x4 layered; dx, dy: f32 x4 if .grad", "sm_20", Unit::texture}.unless(bad_fetch),
         Form{"tex{.base}(.2dms|.a2dms).vec.dtype.s32 d{|p}, [a{, sampler}, c]{, offset}",
              "c: s32 x4; offset: s32 x2 padded", "", Unit::texture}.unless(bad_fetch),
     }},
    {.name = "tld4",
     .help = "Gives one component of each of the four texels that a bilinear fetch would blend.",
     .example = "tld4.r.2d.v4.f32.f32 {%f3, %f4, %f5, %f6}, [%rd1, {%f1, %f2}];",
     .where = ".comp = .r .g .b .a; .dtype = .u32 .s32 .f32; d: vector; a: texref; sampler: samplerref; offset: s32 x2 padded; depth: f32",
     .needs = "ptx 2.2 sm_20; .a2d|.cube|.acube: ptx 4.3 sm_30; offset: ptx 4.3 sm_30; depth: ptx 4.3 sm_30; p: ptx 7.1 sm_60",
     .forms = {
         {"tld4.comp.2d.v4.dtype.f32 d{|p}, [a{, sampler}, c]{, offset}{, depth}", "c: f32 x2 padded", "", Unit::texture},
         {"tld4.comp.a2d.v4.dtype.f32 d{|p}, [a{, sampler}, c]{, offset}{, depth}", "c: f32 x4 layered", "", Unit::texture},
         {"tld4.comp.cube.v4.dtype.f32 d{|p}, [a{, sampler}, c]{, depth}", "c: f32 x4", "", Unit::texture},
         {"tld4.comp.acube.v4.dtype.f32 d{|p}, [a{, sampler}, c]{, depth}", "c: f32 x4 layered", "", Unit::texture},
     }},
    {.name = "txq",
     .help = "Asks for an attribute of a texture or sampler.",
     .example = "txq.width.b32 %r1, [%rd1];",
     .where = ".size = .width .height .depth; a: texref; "
              ".texture = .size .channel_data_type .channel_order .normalized_coords .array_size .num_mipmap_levels .num_samples; "
              ".sampling = .filter_mode .addr_mode_0 .addr_mode_1 .addr_mode_2",
     .needs = "ptx 1.5; .channel_data_type|.channel_order: ptx 2.1; .force_unnormalized_coords: ptx 2.2; "
              ".array_size|.num_mipmap_levels|.num_samples: ptx 4.1; .num_mipmap_levels: sm_20; .num_samples: sm_30",
     .forms = {
         {"txq(.texture|.sampling).b32 d, [a]", "", "", Unit::texture},
         {"txq(.sampling|.force_unnormalized_coords).b32 d, [a]", "a: samplerref", "", Unit::texture},
         {"txq.level.size.b32 d, [a], lod", "lod: s32", "ptx 4.3 sm_30", Unit::texture},
     }},
    {.name = "istypep",
     .help = "Whether a handle is that of a texture, a sampler or a surface.",
     .example = "istypep.texref %p1, %rd1;",
     .forms = {{"istypep(.texref|.samplerref|.surfref) p, a", "a: u64", "ptx 4.0 sm_30", Unit::texture}}},
    {.name = "suld",
     .help = "Loads raw bytes from a surface. The x coordinate counts bytes, and a layer comes before it. Outside the "
             "surface it traps, takes the nearest element or gives zero.",
     .example = "suld.b.2d.b32.trap %r3, [%rd1, {%r1, %r2}];",
     .where = ".cop = .ca .cg .cs .cv; .vec = .v2 .v4; .type = .b8 .b16 .b32 .b64; .outside = .trap .clamp .zero; "
              "d: wider vector; a: surfref",
     .needs = "ptx 1.5; .cop|.clamp|.zero: ptx 2.0 sm_20; .3d|.a1d|.a2d: ptx 3.0 sm_20",
     .forms = {
         Form{"suld.b.1d{.cop}{.vec}.type.outside d, [a, c]", "c: s32 x1 padded", "", Unit::texture}.unless(too_wide),
         Form{"suld.b(.2d|.a1d){.cop}{.vec}.type.outside d, [a, c]", "c: s32 x2 padded", "", Unit::texture}.unless(too_wide),
         Form{"suld.b(.3d|.a2d){.cop}{.vec}.type.outside d, [a, c]", "c: s32 x4", "", Unit::texture}.unless(too_wide),
     }},
    {.name = "sust",
     .help = "Stores to a surface: raw bytes under `.b`, where the x coordinate counts bytes, or under `.p` components "
             "that are converted to the surface's format.",
     .example = "sust.b.2d.b32.trap [%rd1, {%r1, %r2}], %r3;",
     .where = ".cop = .wb .cg .cs .wt; .vec = .v2 .v4; .type = .b8 .b16 .b32 .b64; .outside = .trap .clamp .zero; "
              "a: surfref; b: wider vector",
     .needs = "ptx 1.5; .p|.cop|.clamp|.zero: ptx 2.0 sm_20; .3d|.a1d|.a2d: ptx 3.0 sm_20; .p .a1d|.a2d: ptx 4.1 sm_30",
     .forms = {
         Form{"sust.b.1d{.cop}{.vec}.type.outside [a, c], b", "c: s32 x1 padded", "", Unit::texture}.unless(too_wide),
         Form{"sust.b(.2d|.a1d){.cop}{.vec}.type.outside [a, c], b", "c: s32 x2 padded", "", Unit::texture}.unless(too_wide),
         Form{"sust.b(.3d|.a2d){.cop}{.vec}.type.outside [a, c], b", "c: s32 x4", "", Unit::texture}.unless(too_wide),
         {"sust.p.1d{.cop}{.vec}.b32.outside [a, c], b", "c: s32 x1 padded", "", Unit::texture},
         {"sust.p(.2d|.a1d){.cop}{.vec}.b32.outside [a, c], b", "c: s32 x2 padded", "", Unit::texture},
         {"sust.p(.3d|.a2d){.cop}{.vec}.b32.outside [a, c], b", "c: s32 x4", "", Unit::texture},
     }},
    {.name = "sured",
     .help = "Updates an element of a surface in one indivisible step.",
     .example = "sured.b.add.2d.u32.trap [%rd1, {%r1, %r2}], %r3;",
     .where = ".op = .add .min .max .and .or; .type = .u32 .s32 .u64 .s64 .b32 .b64; .outside = .trap .clamp .zero; a: surfref",
     .needs = "ptx 2.0 sm_20; .3d: ptx 3.0; .min|.max .u64|.s64|.b64: ptx 8.1 sm_50",
     .forms = {
         Form{"sured(.b|.p).op.1d.type.outside [a, c], b", "c: s32 x1 padded", "", Unit::texture}.unless(bad_reduction),
         Form{"sured(.b|.p).op.2d.type.outside [a, c], b", "c: s32 x2 padded", "", Unit::texture}.unless(bad_reduction),
         Form{"sured(.b|.p).op.3d.type.outside [a, c], b", "c: s32 x4", "", Unit::texture}.unless(bad_reduction),
     }},
    {.name = "suq",
     .help = "Asks for an attribute of a surface.",
     .example = "suq.width.b32 %r1, [%rd1];",
     .forms = {
         {"suq.query.b32 d, [a]",
          ".query = .width .height .depth .channel_data_type .channel_order .array_size .memory_layout; a: surfref",
          "ptx 1.5; .channel_data_type|.channel_order: ptx 2.1; .array_size: ptx 4.1; .memory_layout: ptx 4.2", Unit::texture},
     }},
};
// clang-format on

}  // namespace

constinit const Family textures = {"Textures and surfaces", pages};

}  // namespace warpemu::isa::families
