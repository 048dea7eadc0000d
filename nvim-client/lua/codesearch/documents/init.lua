-- Attaches buffers to their project's server, so that it searches their text instead of the file's.
local message = require('codesearch.message')
local project = require('codesearch.project')
local server = require('codesearch.server')
local stamps = require('codesearch.documents.stamps')
local untitled = require('codesearch.documents.untitled')

local M = {}

local has_reported_start_error = false

---@type table<vim.lsp.Client, true> The clients whose `request` method is wrapped.
local wrapped_clients = setmetatable({}, { __mode = 'k' })

---@param bufnr integer
---@return vim.lsp.Client[]
local function get_attached_clients(bufnr)
  return vim.tbl_filter(function(client)
    return not client:is_stopped()
  end, vim.lsp.get_clients({ name = 'codesearch', bufnr = bufnr, _uninitialized = true }))
end

--- Starts the server of `root`, unless autostart is disabled or the server is in a crash loop.
---@param root string
---@return vim.lsp.Client?
local function autostart_server(root)
  if
    vim.g.codesearch_autostart == false
    or vim.g.codesearch_autostart == 0
    or server.is_in_crash_loop(root)
  then
    return nil
  end
  local client, err = server.start_client(root)
  if err and not has_reported_start_error then
    has_reported_start_error = true
    message.show_warning(err)
  end
  return client
end

---@return integer[]
function M.list_loaded_buffers()
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())
end

--- The document URI of a file buffer or an unnamed buffer; nil for any other.
---@param bufnr integer
---@return string?
function M.get_uri(bufnr)
  local path = project.get_file_path(bufnr)
  return path and vim.uri_from_fname(path) or untitled.get_uri(bufnr)
end

--- Attaches a file buffer. An unnamed buffer is never attached: naming it would drop the autocommands
--- through which Neovim notifies every server of a save.
---@param bufnr integer
function M.attach_buffer(bufnr)
  local path = vim.api.nvim_buf_is_loaded(bufnr) and project.get_file_path(bufnr)
  local root = path and #get_attached_clients(bufnr) == 0 and server.resolve_root(bufnr)
  if not path or not root then
    return
  end
  -- Editing a commit message must not start indexing the repository.
  local client = server.find_client(root) or (not path:find('/.git/', 1, true) and autostart_server(root))
  if client then
    vim.lsp.buf_attach_client(bufnr, client.id)
  end
end

--- Attaches the buffers that were loaded before the plug-in. In a repository with no file open,
--- it starts the server ahead of the first search.
function M.attach_loaded_buffers()
  for _, bufnr in ipairs(M.list_loaded_buffers()) do
    M.attach_buffer(bufnr)
  end
  local root = not project.get_file_path(0) and server.resolve_root(vim.api.nvim_get_current_buf())
  if root and project.find_marked_root(root) then
    autostart_server(root)
  end
end

--- Closes a buffer's document. On a rename, call it while the buffer still has its old name.
---@param bufnr integer
function M.detach_buffer(bufnr)
  for _, client in ipairs(get_attached_clients(bufnr)) do
    if client.initialized then
      vim.lsp.buf_detach_client(bufnr, client.id)
    end
  end
end

--- Reloads, detaches or attaches a file buffer, so that `client` searches the newest text.
---@param client vim.lsp.Client
---@param bufnr integer
local function sync_file_buffer(client, bufnr)
  local path = vim.api.nvim_buf_is_loaded(bufnr) and project.get_file_path(bufnr)
  if path and not stamps.refresh_buffer(bufnr) then
    M.detach_buffer(bufnr)
  elseif path and not client.attached_buffers[bufnr] and project.contains_path(client.root_dir, path) then
    -- The buffer was loaded before this server started, or is a modified one of a nested project.
    if vim.bo[bufnr].modified or #get_attached_clients(bufnr) == 0 then
      vim.lsp.buf_attach_client(bufnr, client.id)
    end
  end
end

--- Makes the server's open documents match the editor's buffers. It runs on every keystroke in a
--- picker, so the common case costs one `stat` per buffer.
---@param client vim.lsp.Client
local function sync_documents(client)
  local buffers = M.list_loaded_buffers()
  for _, bufnr in ipairs(buffers) do
    if not (client.attached_buffers[bufnr] and stamps.is_file_unchanged(bufnr)) then
      sync_file_buffer(client, bufnr)
    end
  end
  untitled.sync_documents(client, buffers)
end

--- Makes `client` synchronize the documents before each request, those of vim.lsp.buf included.
--- Neovim has no event that precedes a request, so this wraps the method. It is idempotent.
---@param client vim.lsp.Client
function M.enable_sync_on_request(client)
  if wrapped_clients[client] then
    return
  end
  wrapped_clients[client] = true
  local send_request = client.request
  local is_syncing = false
  client.request = function(...)
    -- A reload or an attach runs autocommands, which may send requests of their own.
    if not is_syncing then
      is_syncing = true
      local ok, err = pcall(sync_documents, client)
      is_syncing = false
      assert(ok, err)
    end
    return send_request(...)
  end
end

return M
