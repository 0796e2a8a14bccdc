manifest_version: 1
name: penny
version: 1.0.0
description: Core memory and notes from your own Penny.
kind: exclusive
