#include "markup.hpp"

namespace nashcert {

const std::string_view page_stylesheet = R"(
.nashcert { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
  max-width: 62rem; margin: 0 auto; padding: 0.5rem 1rem 2rem; overflow-wrap: anywhere; }
.nashcert h1 { font-size: 1.5rem; margin: 1rem 0 0.5rem; }
.nashcert h2 { font-size: 1.15rem; margin: 2rem 0 0.6rem; }
.nashcert h3 { font-size: 1rem; margin: 0; }
.nashcert p { margin: 0.4rem 0; }
.nashcert .conclusion { font-size: 1.1rem; margin-bottom: 0.8rem; padding: 0.4rem 0.8rem;
  background: #eef3f8; border-left: 3px solid #0072b2; }
.nashcert .scroll, .nashcert pre { overflow-x: auto; margin: 0.6rem 0; }
.nashcert pre { background: #f4f5f7; padding: 0.6rem; }
.nashcert table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 0.9rem; }
.nashcert th, .nashcert td { text-align: left; padding: 0.15rem 1rem 0.15rem 0; white-space: nowrap;
  border-bottom: 1px solid #e3e6ea; }
.nashcert .claims { width: 100%; }
.nashcert .conclusion:empty { display: none; }
.nashcert table:has(.remark) :is(td, th) { white-space: normal; overflow-wrap: break-word; }
.nashcert .claims td { vertical-align: top; white-space: normal; min-width: 0; }
.nashcert .claims .continued td { border-bottom: 0; padding-top: 0.4rem; }
.nashcert .continued td { border-bottom: 0; }
.nashcert .remark { color: #59636e; font-size: 0.85rem; padding-left: 1rem; white-space: normal; }
.nashcert summary { cursor: pointer; }
.nashcert article:target { background: #fff8dc; }
.nashcert .good { color: #14692e; }
.nashcert .doubtful { color: #855a00; }
.nashcert .bad { color: #b3261e; font-weight: 600; }
.nashcert .plain, .nashcert small, .nashcert article dt { color: #59636e; }
.nashcert article { border-top: 1px solid #d5d9de; padding: 0.7rem 0; }
.nashcert dl { display: flex; flex-wrap: wrap; gap: 0.2rem 1.6rem; margin: 0.4rem 0 0; font-size: 0.9rem; }
.nashcert dd { margin: 0; font-variant-numeric: tabular-nums; }
.nashcert math { font-size: 1.08em; }
.nashcert aside { background: #f4f5f7; border-left: 3px solid #8c959f; margin-top: 0.6rem;
  padding: 0.1rem 0.8rem; font-size: 0.9rem; }
.nashcert .definitions { display: grid; grid-template-columns: fit-content(12rem) 1fr;
  gap: 0.25rem 1.2rem; margin: 0.8rem 0; font-size: inherit; }
.nashcert .definitions dt { grid-column: 1; font-weight: 600; }
.nashcert .definitions dd { grid-column: 2; }
.nashcert figure { display: inline-block; vertical-align: top; width: min(100%, 29rem);
  margin: 0.8rem 1.5rem 0.8rem 0; margin-right: min(1.5rem, max(0px, 100% - 29rem)); }
.nashcert figcaption { font-size: 0.9rem; }
.nashcert figure a { white-space: nowrap; margin-right: 0.4rem; }
.nashcert svg { width: 100%; height: auto; }
@media (max-width: 42rem) {
  .nashcert .claims tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr));
    border-bottom: 1px solid #e3e6ea; }
  .nashcert .claims :is(td, th) { padding-right: 0.3rem; }
  .nashcert .claims tr > :nth-child(2) { grid-column: span 2; }
  .nashcert .claims .remark { grid-column: span 3; padding-left: 0; }
  .nashcert .claims .continued, .nashcert .claims td, .nashcert .claims th { border-bottom: 0; }
  .nashcert .definitions { display: block; }
  .nashcert .definitions dd { margin: 0 0 0.3rem 1rem; }
}
)";

}  // namespace nashcert
