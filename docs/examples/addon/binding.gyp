{
  "targets": [
    {
      "target_name": "words",
      "sources": ["words.cc"],
      "dependencies": [
        "<!(node -p \"require('node-addon-api').targets\"):node_addon_api",
        "<!(node -p \"require('hitrace/gyp').target\")"
      ]
    }
  ]
}
