-- One server per project: lookup, start, and restart after a crash.
local message = require('codesearch.message')

local M = {}

local SIGTERM = 15
-- This many crashes within the window count as a crash loop, which suspends automatic restarts.
local MAX_CRASHES, CRASH_WINDOW_SECONDS = 3, 60

---@type table<string, integer[]> By root.
local crash_times = {}

--- The root that the configured `root_dir` gives a buffer, if any.
---@param bufnr integer
---@return string?
function M.resolve_root(bufnr)
  local root_dir = vim.lsp.config.codesearch.root_dir
  if type(root_dir) ~= 'function' then
    return root_dir
  end
  local root
  root_dir(bufnr, function(directory)
    root = directory
  end)
  return root
end

--- The client of the running server for `root`, if any.
---@param root string
---@return vim.lsp.Client?
function M.find_client(root)
  -- Without `_uninitialized`, the filter omits a server that is still starting.
  return vim.iter(vim.lsp.get_clients({ name = 'codesearch', _uninitialized = true })):find(function(client)
    return client.root_dir == root and not client:is_stopped()
  end)
end

--- An error message if the configured `cmd` is not executable.
---@return string?
function M.check_executable()
  local cmd = vim.lsp.config.codesearch.cmd
  if type(cmd) == 'table' and vim.fn.executable(cmd[1]) == 0 then
    return ('cannot run "%s": see :help codesearch-install'):format(cmd[1])
  end
end

--- The client for `root`, started if necessary. It may not be initialized yet.
---@param root string
---@return vim.lsp.Client? client
---@return string? err
function M.start_client(root)
  local client = M.find_client(root)
  if client then
    return client
  end
  local err = M.check_executable()
  if err then
    return nil, err
  end
  local config = vim.deepcopy(vim.lsp.config.codesearch)
  config.root_dir = root
  local client_id = vim.lsp.start(config, { attach = false, silent = true })
  if not client_id then
    return nil, 'the server did not start: see :checkhealth codesearch'
  end
  return vim.lsp.get_client_by_id(client_id)
end

--- Whether the server for `root` crashed MAX_CRASHES times in the last CRASH_WINDOW_SECONDS.
---@param root string
---@return boolean
function M.is_in_crash_loop(root)
  local times = crash_times[root] or {}
  local oldest_time = times[#times - MAX_CRASHES + 1]
  return oldest_time ~= nil and os.time() - oldest_time <= CRASH_WINDOW_SECONDS
end

--- Runs in a fast context, while the client is still registered.
---@param code integer
---@param signal integer
---@param client_id integer
function M.on_exit(code, signal, client_id)
  local client = vim.lsp.get_client_by_id(client_id)
  local root = client and client.root_dir
  local was_stopped = signal == SIGTERM or (code == 0 and signal == 0)
  if was_stopped or not client or not root then
    return
  end
  crash_times[root] = vim.list_extend(crash_times[root] or {}, { os.time() })
  local attached_buffers = vim.tbl_keys(client.attached_buffers)
  vim.schedule(function()
    if vim.v.exiting ~= vim.NIL then
      return
    elseif M.is_in_crash_loop(root) then
      local text = 'the server crashed %d times in %d seconds: see :checkhealth codesearch'
      return message.show_error(text:format(MAX_CRASHES, CRASH_WINDOW_SECONDS))
    end
    local new_client = M.start_client(root)
    for _, bufnr in ipairs(attached_buffers) do
      if new_client and vim.api.nvim_buf_is_loaded(bufnr) then
        vim.lsp.buf_attach_client(bufnr, new_client.id)
      end
    end
  end)
end

return M
