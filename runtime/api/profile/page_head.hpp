// The start of the HTML page, with its style.
#pragma once

#include <string_view>

namespace warpemu::internal::profile {

inline constexpr std::string_view page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>warpemu profile</title>
<style>
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2128; --faint: #656d76; --rule: #d8dde3; --tint: #f4f6f8;
  --accent: #1f63b5; --bar: #cfe1f7; --bad: #a8330f; --bad-tint: #fdeee7 }
@media (prefers-color-scheme: dark) {
  :root { --paper: #14181d; --ink: #e2e7ed; --faint: #98a2ad; --rule: #333b45; --tint: #1d232a;
    --accent: #79b3f5; --bar: #24405f; --bad: #ffa384; --bad-tint: #3a231b }
}
body { margin: 0 auto; padding: 1rem 1.5rem 4rem; max-width: 84rem; background: var(--paper); color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif }
h1 { margin: .5rem 0 0 }
h2 { margin: 2rem 0 .5rem; border-bottom: 1px solid var(--rule); overflow-wrap: anywhere }
h3 { margin: 1rem 0 .3rem; font-size: 1rem }
p { margin: .4rem 0 }
a { color: var(--accent) }
code, .listing { font: 12.5px/1.5 ui-monospace, monospace }
table { border-collapse: collapse }
th, td { padding: .1rem .6rem; text-align: left; vertical-align: top }
th, .note { color: var(--faint); font-weight: normal }
.number, .listing td, .listing th { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.columns { display: flex; flex-wrap: wrap; gap: 0 3rem }
.columns > * { flex: 1 1 26rem; min-width: 0 }
.columns > :has(.kernels) { flex-basis: 44rem }
.scroll { max-height: 80vh; overflow: auto }
.bar { background: linear-gradient(var(--bar), var(--bar)) left .2rem / var(--share) 1.15em no-repeat }
.bad { color: var(--bad); font-weight: bold }

.kernels { width: 100% }
.kernels th { vertical-align: bottom }
.kernels td:last-child { white-space: nowrap }
.kernels td { border-top: 1px solid var(--rule); padding-block: .25rem }
.kernels th, .kernels td { padding-inline: .45rem }
.kernels a, .note, .facts td, .advice, summary { overflow-wrap: anywhere }
.kernels td:nth-child(2) { min-width: 8rem }
.facts th { width: 7rem; padding-left: 0; white-space: nowrap }
.bars th { min-width: 10rem }
.bars .bar { width: 100% }
.binds, .binds th { color: var(--ink); font-weight: bold }
.advice { margin: .5rem 0; padding: .4rem .8rem; border-left: 3px solid var(--bad); background: var(--tint) }
.advice.mild { border-color: var(--accent) }

summary { margin-top: 1rem; font-weight: bold; cursor: pointer }
details .scroll { margin-top: .4rem; border: 1px solid var(--rule) }
.listing { width: 100% }
.listing th { position: sticky; top: 0; background: var(--tint); font-family: system-ui, sans-serif;
  white-space: normal; vertical-align: bottom }
.listing td { padding-block: 0; background-position-y: center }
.listing .text { width: 100%; border-left: 1px solid var(--rule); text-align: left; white-space: pre; tab-size: 4 }
.listing td:first-child, .plain, .unreached { color: var(--faint) }
.unreached { background: repeating-linear-gradient(135deg, var(--tint) 0 4px, transparent 4px 8px) }
.listing a { scroll-margin-top: 8rem }
.listing tr:hover { background: var(--tint) }
.listing .worst { background: var(--bad-tint) }
.listing tr:has(:target) { outline: 2px solid var(--bad); outline-offset: -2px }

svg { width: 100%; max-width: 46rem; font-size: 12px }
svg text { fill: var(--faint) }
.grid { stroke: var(--rule) }
.roof { fill: none; stroke: var(--ink); stroke-width: 1.5 }
.point { fill: var(--accent); stroke: var(--accent); stroke-width: 1.5 }
.point + text { fill: var(--paper); font-weight: bold; font-size: 11px; pointer-events: none }
.point.integer { fill: var(--paper) }
.point.integer + text { fill: var(--accent) }
</style>
)";

}  // namespace warpemu::internal::profile
