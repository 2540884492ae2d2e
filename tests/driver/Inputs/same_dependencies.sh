#!/bin/sh
# same_dependencies.sh HEDDLECC FOLDER ARGUMENT...
# Runs heddlecc and gcc with the arguments. Both must write the same files, and the same rules.
set -e
heddlecc=$1 folder=$2 inputs=$(dirname "$0")
shift 2
rm -rf "$folder"
for side in heddle gcc; do
    mkdir -p "$folder/$side/src" "$folder/$side/out"
    cp "$inputs"/scale.[ch] "$inputs/main.c" "$folder/$side/src"
done
(cd "$folder/heddle" && "$heddlecc" "$@" > printed.d && find . | sort > ../heddle.list)
(cd "$folder/gcc" && gcc "$@" > printed.d && find . | sort > ../gcc.list)
diff "$folder/heddle.list" "$folder/gcc.list"
diff -r -x '*.o' -x '*.s' -x '*.gcno' -x '*.out' -x program "$folder/heddle" "$folder/gcc"
grep -rq --include='*.d' --include='*.Tpo' scale.h "$folder/heddle"
