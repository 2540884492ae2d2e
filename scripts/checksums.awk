# Compares workloads' checksums: the last word of each file with the last word of the first.
# Usage: awk -v tolerance=RELATIVE -f checksums.awk EXPECTED FOUND...

function magnitude(x) { return x < 0 ? -x : x }

NF { checksum[FILENAME] = $NF }

END {
    expected = checksum[ARGV[1]]
    for (i = 1; i < ARGC; i++) {
        found = checksum[ARGV[i]]
        # The pattern turns away an empty file, and a NaN, which some awks find equal to anything.
        if (found !~ /^-?[0-9]/ || magnitude(found - expected) > tolerance * magnitude(expected)) {
            printf "%s: checksum '%s', expected %s\n", ARGV[i], found, expected
            status = 1
        }
    }
    exit status
}
