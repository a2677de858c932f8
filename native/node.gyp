{
  'variables': {
    'list_sources': 'node js/install/list-sources.js',
    'addon_api_dir': '<!(node -p "require(\'node-addon-api\').include_dir")',
  },
  'target_defaults': {
    'include_dirs': ['native', 'native/include'],
    'defines': [
      '_GNU_SOURCE',
      'NAPI_VERSION=8',
      'NAPI_DISABLE_CPP_EXCEPTIONS',
      # Or a call that fails in a terminating worker aborts the process.
      'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
    ],
    'cflags': ['-fvisibility=hidden', '-fno-plt', '-O2'],
    'cflags!': ['-O3'],
    'cflags_c': ['-std=c11'],
    # A library of its own before glibc 2.34.
    'libraries': ['-ldl'],
  },
  'targets': [
    {
      # The one core of a process. Threads keep pointers into it, so it must
      # never be unloaded.
      'target_name': 'core',
      'type': 'shared_library',
      'product_prefix': 'lib',
      'product_name': 'hitrace',
      'product_extension': 'so.1',
      'sources': ['<!@(<(list_sources) native/common native/core)'],
      'cflags_c': ['<!@(node js/install/tls-flags.js)'],
      'ldflags': ['-Wl,-z,nodelete', '-Wl,-Bsymbolic', '-Wl,--as-needed'],
    },
    {
      'target_name': 'hitrace',
      'dependencies': ['core'],
      'include_dirs': ['<(addon_api_dir)'],
      'sources': ['<!@(<(list_sources) native/addon/core)'],
      'ldflags': ['-Wl,-rpath,\'$$ORIGIN\'', '-Wl,-z,nodelete'],
    },
    {
      # Separate, so that a traced process does not load the reader.
      'target_name': 'hitrace_reader',
      'include_dirs': ['<(addon_api_dir)'],
      'sources': ['<!@(<(list_sources) native/common native/reader native/cli native/addon/reader)'],
      'sources!': ['native/cli/main.c', 'native/reader/view/page_files.c'],
      # The assembler embeds the page's files, which make does not see. So a
      # copy is compiled, made anew when one of them changes.
      'actions': [{
        'action_name': 'page_files',
        'inputs': ['native/reader/view/page_files.c', '<!@(find js/tools/view/page -type f)'],
        'outputs': ['<(INTERMEDIATE_DIR)/page_files.c'],
        'action': ['cp', 'native/reader/view/page_files.c', '<@(_outputs)'],
        'process_outputs_as_sources': 1,
      }],
    },
  ],
}
