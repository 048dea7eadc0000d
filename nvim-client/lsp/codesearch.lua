-- The default configuration. Override it with vim.lsp.config('codesearch', { ... }).
---@type vim.lsp.Config
return {
  cmd = { 'codesearch', 'serve' },
  root_markers = { '.git', '.jj', '.hg', '.svn' },
  root_dir = function(bufnr, on_dir)
    on_dir(require('codesearch.project').find_root(bufnr))
  end,
  capabilities = {
    -- Neovim's columns are byte offsets, and a column in a truncated line cannot be converted client-side.
    general = { positionEncodings = { 'utf-8' } },
    -- Limits these requests to the `navigation` languages, so no empty response competes with another server's.
    textDocument = {
      references = { dynamicRegistration = true },
      documentSymbol = { dynamicRegistration = true },
    },
  },
  -- LSP counts a lone CR as a line break and Neovim does not, so Neovim's incremental changes would
  -- address the wrong lines of the server's copy.
  flags = { allow_incremental_sync = false },
  settings = { codesearch = vim.empty_dict() },
  before_init = function(params, config)
    -- The server needs its settings before it writes an index, so `initialize` carries them too.
    -- The client already references `config.settings`, so that table is mutated in place.
    config.settings.codesearch = vim.tbl_extend(
      'force',
      vim.empty_dict(),
      require('codesearch.project').get_default_settings(config.root_dir),
      config.init_options or {},
      config.settings.codesearch or {}
    )
    params.initializationOptions = config.settings.codesearch
  end,
  handlers = {
    ['$/progress'] = function(...)
      return require('codesearch.progress').handle_progress(...)
    end,
    ['workspace/symbol'] = function(...)
      return require('codesearch.symbols').handle_workspace_symbols(...)
    end,
  },
  on_exit = function(...)
    require('codesearch.server').on_exit(...)
  end,
}
