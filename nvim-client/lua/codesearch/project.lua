-- Resolves a buffer's project root, and whether an index may be written there.
local M = {}

--- Most of vim.fs expands `$NAME` in a path, so this module avoids it.
---@param path string
---@return string
local function normalize_path(path)
  return vim.fs.normalize(path, { expand_env = false })
end

--- `path` relative to `directory`, or nil if it is outside.
---@param directory string
---@param path string
---@return string?
function M.get_relative_path(directory, path)
  local prefix = normalize_path(directory):gsub('/?$', '/', 1)
  path = normalize_path(path)
  return vim.startswith(path .. '/', prefix) and path:sub(#prefix + 1) or nil
end

--- Whether `path` is `directory` or a descendant of it.
---@param directory string
---@param path string
---@return boolean
function M.contains_path(directory, path)
  return M.get_relative_path(directory, path) ~= nil
end

--- The path of a buffer's file; nil for unnamed, special and `scheme://` buffers.
---@param bufnr integer
---@return string?
function M.get_file_path(bufnr)
  local name = vim.api.nvim_buf_get_name(bufnr)
  if name ~= '' and vim.bo[bufnr].buftype == '' and not name:match('^%a[%w+.-]+://') then
    return normalize_path(name)
  end
end

--- Whether `directory` is a file system root, the home or temporary directory, or an ancestor of those.
---@param directory string
---@return boolean
local function is_unindexable_root(directory)
  local home, temporary = vim.uv.os_homedir(), vim.uv.os_tmpdir()
  return vim.fs.dirname(directory) == directory
    or (home ~= nil and M.contains_path(directory, vim.uv.fs_realpath(home) or home))
    or (temporary ~= nil and M.contains_path(directory, vim.uv.fs_realpath(temporary) or temporary))
end

--- The nearest directory at or above `path` that contains one of the `root_markers`.
---@param path string
---@return string?
function M.find_marked_root(path)
  local markers = vim.iter(vim.lsp.config.codesearch.root_markers or {}):flatten():totable()
  for directory in vim.fs.parents(vim.fs.joinpath(path, '.')) do
    for _, marker in ipairs(markers) do
      if vim.uv.fs_stat(vim.fs.joinpath(directory, marker)) then
        return not is_unindexable_root(directory) and directory or nil
      end
    end
  end
end

--- The working directory's project takes precedence over one nested in it, so that a jump to a hit
--- in a submodule does not narrow the next search.
---@param bufnr integer
---@return string
function M.find_root(bufnr)
  -- A search from a quickfix list of hits uses that list's project.
  local list = vim.bo[bufnr].buftype == 'quickfix' and vim.fn.getqflist({ context = 0, qfbufnr = 0 })
  if list and list.qfbufnr == bufnr and type(list.context) == 'table' and list.context.codesearch_root then
    return list.context.codesearch_root
  end
  local cwd = normalize_path(vim.fn.getcwd())
  local cwd_root, path = M.find_marked_root(cwd), M.get_file_path(bufnr)
  if path and not (cwd_root and M.contains_path(cwd_root, path)) then
    return M.find_marked_root(vim.fs.dirname(path)) or cwd_root or cwd
  end
  return cwd_root or cwd
end

--- Settings that prevent the server from writing an index into a directory that may not be a project.
---@param root string?
---@return table
function M.get_default_settings(root)
  if not root or is_unindexable_root(root) then
    return { index = false }
  end
  if M.find_marked_root(root) or vim.uv.fs_stat(vim.fs.joinpath(root, '.janito', 'codesearch.db')) then
    return {}
  end
  return { indexLocation = 'cache' }
end

return M
