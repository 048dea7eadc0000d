-- Sends unnamed buffers to a server as `untitled:` documents. Neovim's own synchronization would
-- give all of them the same URI, `file://`.
local M = {}

local URI_PREFIX = 'untitled:Untitled-'

---@type table<vim.lsp.Client, table<integer, integer>> The 'changedtick' last sent, by client and buffer.
local sent_versions = setmetatable({}, { __mode = 'k' })

---@param bufnr integer
---@return string
function M.format_uri(bufnr)
  return URI_PREFIX .. bufnr
end

--- The URI of an unnamed, listed buffer; nil for any other.
---@param bufnr integer
---@return string?
function M.get_uri(bufnr)
  if vim.api.nvim_buf_get_name(bufnr) == '' and vim.bo[bufnr].buftype == '' and vim.bo[bufnr].buflisted then
    return M.format_uri(bufnr)
  end
end

--- The buffer number in an `untitled:` URI; nil for any other URI.
---@param uri string
---@return integer?
function M.parse_uri(uri)
  return vim.startswith(uri, URI_PREFIX) and tonumber(uri:sub(#URI_PREFIX + 1)) or nil
end

--- Opens, updates and closes the untitled documents of `client` to match `buffers`.
---@param client vim.lsp.Client
---@param buffers integer[] The loaded buffers.
function M.sync_documents(client, buffers)
  local old_versions, new_versions = sent_versions[client] or {}, {}
  for _, bufnr in ipairs(buffers) do
    -- An unmodified unnamed buffer is empty, and must not appear among the files.
    if vim.api.nvim_buf_is_loaded(bufnr) and M.get_uri(bufnr) and vim.bo[bufnr].modified then
      new_versions[bufnr] = vim.api.nvim_buf_get_changedtick(bufnr)
    end
  end
  sent_versions[client] = new_versions
  for bufnr, version in pairs(old_versions) do
    if new_versions[bufnr] ~= version then
      client:notify('textDocument/didClose', { textDocument = { uri = M.format_uri(bufnr) } })
    end
  end
  for bufnr, version in pairs(new_versions) do
    if old_versions[bufnr] ~= version then
      local text = table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, true), '\n') .. '\n'
      client:notify('textDocument/didOpen', {
        textDocument = {
          uri = M.format_uri(bufnr),
          languageId = vim.bo[bufnr].filetype,
          version = version,
          text = text,
        },
      })
    end
  end
end

return M
