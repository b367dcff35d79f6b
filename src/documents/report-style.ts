export const REPORT_STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --card: #f5f6f8; --ink: #1c2128; --faint: #5a6370; --line: #d5dae1;
  --good: #116b32; --bad: #b3202c; --unsure: #815500; --good-wash: #dcf6e3; --bad-wash: #ffe6e5; --unsure-wash: #fdf1cc;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151a; --card: #1b2027; --ink: #e3e8ee; --faint: #9aa4b1; --line: #333b46;
    --good: #6bd68b; --bad: #ff8f8a; --unsure: #ebc25c; --good-wash: #15301e; --bad-wash: #3d1b1d; --unsure-wash: #362c11;
  }
}
* { box-sizing: border-box; min-width: 0; }
body { max-width: 62rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 .5rem; font-size: 1.9rem; line-height: 1.2; }
h2 { margin: 2.5rem 0 .75rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line); font-size: 1.25rem; }
h3 { margin: 2rem 0 .75rem; font-size: 1.05rem; }
h4 { margin: 0 0 .4rem; font-size: .9rem; }
p { margin: .4rem 0; }
.prose { white-space: pre-wrap; }
.faint, dt, summary, time { color: var(--faint); font-size: .875rem; }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2rem; margin: 1.25rem 0 0; }
dd { margin: 0; }
code, pre { font: .82rem/1.45 ui-monospace, monospace; }
pre { margin: .4rem 0; padding: .5rem .65rem; border: 1px solid var(--line); border-radius: 6px; background: var(--page); white-space: pre-wrap; }
del, ins { display: block; text-decoration: none; }
del { background: var(--bad-wash); }
ins { background: var(--good-wash); }
summary { cursor: pointer; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .45rem .75rem .45rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--faint); font-size: .875rem; font-weight: 500; white-space: nowrap; }
.scroll { overflow-x: auto; }
.verdict { padding: .1rem .5rem; border-radius: 1rem; background: var(--bad-wash); color: var(--bad); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.proven { background: var(--good-wash); color: var(--good); }
.attested, .stale, .unproven { background: var(--unsure-wash); color: var(--unsure); }
.pair { display: grid; grid-template-columns: 2fr 3fr; gap: .75rem; align-items: start; }
.card { margin-bottom: .75rem; padding: .75rem .9rem; border-radius: 8px; background: var(--card); }
.timeline { padding: 0; list-style: none; }
.timeline li { display: grid; grid-template-columns: 11rem 1fr; padding: .25rem 0; }
@media (max-width: 40rem) {
  .pair, .timeline li { grid-template-columns: 1fr; gap: 0; }
  .matrix tr { display: grid; grid-template-columns: repeat(3, 1fr); border-bottom: 1px solid var(--line); }
  .matrix th, .matrix td { padding: .25rem 0; border: 0; }
  .matrix td:first-child { grid-column: 1 / -1; }
  .matrix th:first-child { display: none; }
  td { overflow-wrap: normal; }
  .matrix td { overflow-wrap: anywhere; }
}
`;
