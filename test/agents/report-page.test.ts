import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { building, edit, escalating, finding, Shop, specWith, verifying } from "../support/shop.js";

const HOSTILE =
  '</pre></title><script>document.title="run"</script><img src="http://127.0.0.1:9/x"><style>body{display:none}</style>';

test("the HTML report shows everything as text, fits a phone, has a dark side, and asks for nothing", async () => {
  const builder = building({ breakage: edit("net + tax", `net /* ${HOSTILE} */`) });
  Object.assign(builder.handoff, { summary: HOSTILE, notes: ["x".repeat(300)] });
  const shop = await Shop.ran({
    spec: specWith(HOSTILE).replace("Totals", HOSTILE),
    script: {
      builder: [escalating(), builder],
      verifier: verifying({}, { findings: [finding("F1", HOSTILE)] }),
    },
  });
  await shop.maestro("decide", "E1=a");
  await shop.wait();
  await shop.maestro("decide", `F1=reject:${HOSTILE}`);
  await shop.wait();
  const { path } = await shop.maestro("report", "--html", "../report.html");

  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await chromium.launch({
    executablePath: process.env.MAESTRO_TEST_CHROMIUM,
    env: shop.env,
    args,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);

  expect(requests).toEqual([pathToFileURL(path).href]);
  expect([await page.title(), await page.locator("script, img, body style").count()]).toEqual([
    `${HOSTILE} include tax`,
    0,
  ]);
  expect(await page.locator(".matrix tbody td").allInnerTexts()).toEqual([
    "AC1 The total includes tax",
    "proven",
    "proven",
    "proven",
  ]);
  expect(await page.locator("del, ins").allInnerTexts()).toEqual([
    "-net + tax",
    `+net /* ${HOSTILE} */`,
    "-/ 100",
    "+/ 1000",
  ]);
  await page.getByText("Failing output").first().click();
  const text = await page.locator("body").innerText();
  for (const part of [
    "leave the tax out",
    "AssertionError",
    "a (Round it)",
    `Rejected: ${HOSTILE}`,
    "B2 builder",
    "UTC",
  ])
    expect(text).toContain(part);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect([light, await background()]).toEqual(["rgb(255, 255, 255)", "rgb(18, 21, 26)"]);
});
