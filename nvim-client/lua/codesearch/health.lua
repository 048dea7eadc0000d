-- :checkhealth codesearch
local message = require('codesearch.message')
local server = require('codesearch.server')

local M = {}

local health = vim.health
local TIMEOUT_MS = 10000
local MAX_SKIPPED_SHOWN = 20

local function check_executable()
  local cmd = vim.lsp.config.codesearch.cmd
  local err = server.check_executable()
  if err then
    return health.error(err)
  elseif type(cmd) ~= 'table' then
    return health.info('`cmd` is a function')
  end
  -- The arguments before `serve` are the program, which may be `python -m lsp_server`.
  local program = {}
  for _, argument in ipairs(cmd) do
    if argument == 'serve' then
      break
    end
    table.insert(program, argument)
  end
  local process = vim.system(vim.list_extend(program, { '--version' }), { text = true }):wait(TIMEOUT_MS)
  if process.code == 0 then
    health.ok(('%s (%s)'):format(vim.trim(process.stdout), vim.fn.exepath(cmd[1])))
  else
    health.error(('`%s` failed: %s'):format(table.concat(program, ' '), vim.trim(process.stderr or '')))
  end
end

---@param root table One of the `roots` of `codesearch/status`.
local function check_root(root)
  local states = ('index %s, symbols %s'):format(root.index, root.symbols)
  if root.index == 'failed' or root.symbols == 'failed' or root.error then
    health.error(states .. ': ' .. (root.error or 'see the log'), ':CodeSearchUpdate! recreates the index')
  elseif root.index == 'off' then
    health.info(states .. ': every search scans the files')
  else
    health.ok(('%s, %s'):format(states, message.format_count(root.files, 'file')))
  end
  if root.index == 'ready' then
    health.info(('%s (%.1f MiB)'):format(root.indexPath, root.indexBytes / 2 ^ 20))
    if not root.watching then
      health.warn('changes made outside Neovim are not watched')
    end
  end
  if #root.skipped > 0 then
    local lines = { message.format_count(#root.skipped, 'file') .. ' skipped' }
    for _, skipped in ipairs(vim.list_slice(root.skipped, 1, MAX_SKIPPED_SHOWN)) do
      table.insert(lines, ('%s: %s'):format(skipped.file, skipped.reason))
    end
    health.warn(table.concat(lines, '\n'))
  end
end

---@param client vim.lsp.Client
local function check_server(client)
  health.start('Project ' .. client.root_dir)
  local response = client:request_sync('codesearch/status', vim.empty_dict(), TIMEOUT_MS)
  if not response or response.err then
    return health.error(
      response and response.err.message or 'the server did not respond to codesearch/status'
    )
  end
  health.info('scanner: ' .. response.result.scanner)
  for _, root in ipairs(response.result.roots) do
    check_root(root)
  end
end

function M.check()
  health.start('Installation')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Neovim 0.11 or newer is required')
  end
  check_executable()
  health.info('log: ' .. vim.lsp.log.get_filename())
  local clients = vim.lsp.get_clients({ name = 'codesearch' })
  if #clients == 0 then
    health.info('no server is running: open a file, or use :CodeSearch')
  end
  for _, client in ipairs(clients) do
    check_server(client)
  end
end

return M
