{
  'variables': {
    'core_dir': '<!(node -p "require(\'../support/native-dir\').nativeDir")',
    'core_from_addon': '<!(node -p "path.relative(process.argv[1], process.argv[2])" "<(module_root_dir)/build/Release" "<(core_dir)")',
  },
  'targets': [
    {
      'target_name': 'hitrace',
      'type': 'none',
      'direct_dependent_settings': {
        'include_dirs': ['../../native/include'],
      },
      'conditions': [
        ['OS=="linux"', {
          'link_settings': {
            # The relative path still holds after the project moves, and the
            # absolute one after the addon does.
            'libraries': [
              '-L\'<(core_dir)\'',
              '-l:libhitrace.so.1',
              '-Wl,-rpath,\'$$ORIGIN/<(core_from_addon)\'',
              '-Wl,-rpath,\'<(core_dir)\'',
            ],
          },
        }],
      ],
    },
  ],
}
