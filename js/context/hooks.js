'use strict';

require('./current').followCallbacks();
