-- Handles `$/progress`, which carries both batches of streamed hits and the progress of index builds.
local M = {}

local STREAM_PREFIX = 'codesearch-nvim-hits-'

---@type table<string, fun(value: table)> By token.
local stream_callbacks = {}
local last_stream_id = 0

---@type table<integer, table<lsp.ProgressToken, { title: string, percentage: integer? }>>
local tasks_by_client = {}

--- Calls `on_value` with each value sent under the returned token, until the stream is closed.
---@param on_value fun(value: table)
---@return string token
---@return fun() close
function M.open_stream(on_value)
  last_stream_id = last_stream_id + 1
  local token = STREAM_PREFIX .. last_stream_id
  stream_callbacks[token] = on_value
  return token, function()
    stream_callbacks[token] = nil
  end
end

--- A server's running task, such as "Indexing 40%".
---@param client_id integer
---@return string?
function M.describe_task(client_id)
  local _, task = next(tasks_by_client[client_id] or {})
  return task and task.title .. (task.percentage and (' %d%%'):format(task.percentage) or '')
end

---@type lsp.Handler
function M.handle_progress(err, params, context)
  local token, value = params.token, params.value
  -- Hits bypass Neovim's handler, which would retain them and pass them to status lines.
  if vim.startswith(tostring(token), STREAM_PREFIX) then
    return stream_callbacks[token] and stream_callbacks[token](value)
  end
  local tasks = tasks_by_client[context.client_id] or {}
  tasks_by_client[context.client_id] = tasks
  if value.kind == 'begin' then
    tasks[token] = { title = value.title, percentage = value.percentage }
  elseif value.kind == 'end' then
    tasks[token] = nil
  elseif tasks[token] then
    tasks[token].percentage = value.percentage
  end
  return vim.lsp.handlers['$/progress'](err, params, context)
end

return M
