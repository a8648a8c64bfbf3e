#!/bin/sh
# In a mount namespace of its own: container.sh ROOT [FOLDER MOUNT_PATH ro|rw]... -- COMMAND...
# Runs the command as user 10001 in a read-only ROOT. This machine's files are under /host.
set -eu
root=$1
shift
mount --bind "$root" "$root"
while [ "$1" != -- ]; do
  mount --bind -o "$3" "$1" "$root$2"
  shift 3
done
shift
mount --rbind / "$root/host"
mount -o remount,bind,ro "$root"
exec unshare --map-user=10001 --map-group=10001 --root="$root" --wd=/tmp "$@"
