-- Detects unmodified buffers whose file changed on disk. Neovim checks a hidden buffer only when it
-- is displayed again, and until then its stale text would shadow the file in every search.
local M = {}

---@type table<integer, string> By buffer: the stamp of its file when it was last read or written.
local recorded_stamps = {}

--- Identifies the current version of a buffer's file; '' if it does not exist.
---@param bufnr integer
---@return string
local function compute_stamp(bufnr)
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(bufnr))
  return stat and ('%d %d %d'):format(stat.mtime.sec, stat.mtime.nsec, stat.size) or ''
end

--- Records that the buffer was just read from or written to `path`, if that is its own file.
---@param bufnr integer
---@param path string
function M.record_stamp(bufnr, path)
  local name = vim.api.nvim_buf_get_name(bufnr)
  if vim.fs.normalize(name, { expand_env = false }) == vim.fs.normalize(path, { expand_env = false }) then
    recorded_stamps[bufnr] = compute_stamp(bufnr)
  end
end

--- Whether the buffer's file is known to be as it was last read or written.
---@param bufnr integer
---@return boolean
function M.is_file_unchanged(bufnr)
  return recorded_stamps[bufnr] == compute_stamp(bufnr)
end

--- Whether the buffer is unmodified and its file has changed since it was read or written.
---@param bufnr integer
---@return boolean
function M.is_stale(bufnr)
  return recorded_stamps[bufnr] ~= nil and not vim.bo[bufnr].modified and not M.is_file_unchanged(bufnr)
end

--- Reloads a stale buffer if 'autoread' allows it.
---@param bufnr integer
---@return boolean is_current False if the buffer is still stale, so that the file takes precedence.
function M.refresh_buffer(bufnr)
  if vim.bo[bufnr].modified or M.is_file_unchanged(bufnr) then
    return true
  end
  local old_stamp, stamp = recorded_stamps[bufnr], compute_stamp(bufnr)
  local changedtick = vim.api.nvim_buf_get_changedtick(bufnr)
  vim.api.nvim_buf_call(bufnr, function()
    -- Without 'autoread', or for a created or deleted file, :checktime would prompt or fail mid-search.
    if vim.o.autoread and stamp ~= '' and old_stamp ~= '' then
      vim.cmd(('silent! checktime %d'):format(bufnr))
    end
  end)
  -- A buffer that was loaded before the plug-in has no stamp, and BufReadPost records none when this
  -- runs inside another autocommand.
  if not old_stamp or vim.api.nvim_buf_get_changedtick(bufnr) ~= changedtick then
    recorded_stamps[bufnr] = stamp
  end
  return not M.is_stale(bufnr)
end

return M
