#!/bin/sh
# A host compiler that, asked for an object, writes half of one and has heddlecc interrupted.
case " $* " in
*" -c "*) ;;
*) exec cc "$@" ;;
esac
while [ "$1" != -o ]; do shift; done
echo half >"$2"
kill -TERM "$PPID"
exec sleep 2
