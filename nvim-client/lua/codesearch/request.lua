-- Requests that always complete: with a result, an error or their cancellation.
local documents = require('codesearch.documents')
local server = require('codesearch.server')

local M = {}

-- Neovim cannot queue a request for a starting server, and never completes one whose server has
-- exited. The user may override `on_init` and `on_exit`, so a timer polls for both states.
local POLL_INTERVAL_MS = 10

--- Sends a request to the server of a buffer's project, starting it if necessary. `callback` runs
--- once, never before this function returns, and not after a cancellation.
---@param bufnr integer? The current buffer by default.
---@param method string
---@param params table
---@param callback fun(err: string?, result: any)
---@return fun() cancel
function M.send_request(bufnr, method, params, callback)
  local root = server.resolve_root(bufnr ~= 0 and bufnr or vim.api.nvim_get_current_buf())
  local client, start_error = nil, 'root_dir gives this buffer no project root'
  if root then
    client, start_error = server.start_client(root)
  end
  local timer = assert(vim.uv.new_timer())
  local is_sent, request_id = false, nil

  local function complete_request(err, result)
    if not timer:is_closing() then
      timer:close()
      callback(err, result)
    end
  end

  local function poll_client()
    if timer:is_closing() then
      return
    elseif not client or client:is_stopped() then
      vim.schedule(function()
        complete_request(start_error or 'the server exited before it responded')
      end)
    elseif client.initialized and not is_sent then
      is_sent = true
      documents.enable_sync_on_request(client)
      -- With no `bufnr` argument, Neovim first flushes the pending changes of every buffer.
      request_id = select(
        2,
        client:request(method, params, function(err, result)
          complete_request(err and err.message, result)
        end)
      )
    end
  end

  timer:start(POLL_INTERVAL_MS, POLL_INTERVAL_MS, vim.schedule_wrap(poll_client))
  poll_client()

  return function()
    if not timer:is_closing() then
      timer:close()
      if client and request_id and client.requests[request_id] then
        client:cancel_request(request_id)
      end
    end
  end
end

return M
