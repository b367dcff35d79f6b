import { expect, test } from "vitest";
import { editorSetUp } from "../support/editors-page.js";
import { Shop, specWith } from "../support/shop.js";

const OWNER = `
local function until_(what, holds) assert(vim.wait(60000, holds, 20), "never " .. what) end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == title end })
end
local seen = {}
vim.lsp.handlers["window/showMessage"] = function(_, said) seen.message = said.message end

vim.cmd.edit(vim.env.SPEC)
until_("attached", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.cmd("3substitute/AC1/AC4/")
until_("got a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local first = vim.diagnostic.get(0)[1]

act("Renumber the criteria")
until_("renumbered", function() return #vim.diagnostic.get(0) == 0 end)
vim.cmd("silent write")
act("Approve the spec")
until_("heard back", function() return seen.message ~= nil end)

io.stdout:write(vim.json.encode({ line = first.lnum + 1, problem = first.message, message = seen.message }))
`;

test("Neovim, set up as the docs say, gets a diagnostic and approves through a code action", async () => {
  const shop = await Shop.drafted();
  shop.write({ "../init.lua": editorSetUp("lua"), "../owner.lua": OWNER });
  const { code, stdout, stderr } = await shop.exec(
    [process.env.MAESTRO_TEST_NVIM, "--headless", "-u", "../init.lua", "-l", "../owner.lua"],
    { env: { SPEC: shop.file("spec.md") } },
  );
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    line: 3,
    problem: expect.stringContaining("AC4 should be AC1"),
    message: expect.stringMatching(/^Approved/),
  });
  expect((await shop.wait()).phase).toBe("candidate-ready");
  expect(shop.read(shop.file("spec.md"))).toBe(specWith());
  await expect.poll(() => shop.strays()).toEqual([]);
});
