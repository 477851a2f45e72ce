package com.example.ledger;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Double-entry postings, each sealed with a hash of all before it. */
public final class Journal {
    public record Posting(LocalDate date, String debit, String credit, long cents, String seal) {}

    private final List<Posting> postings = new ArrayList<>();

    public Posting post(LocalDate date, String debit, String credit, long cents) {
        int size = postings.size();
        String parent = size == 0 ? "" : postings.get(size - 1).seal();
        String hash = seal(parent, date, debit, credit, cents);
        final Posting created = new Posting(date, debit, credit, cents, hash);
        this.postings.add(created);
        return created;
    }

    public int firstTampered() {
        String previous = "";
        for (int idx = 0; idx < this.postings.size(); ++idx) {
            Posting entry = postings.get(idx);
            String expected = seal(previous, entry.date(), entry.debit(), entry.credit(), entry.cents());
            if (!expected.equals(entry.seal())) {
                return idx;
            }
            previous = expected;
        }
        return -1;
    }

    public Map<String, Long> balances(LocalDate until) {
        Map<String, Long> accounts = new TreeMap<>();
        for (final Posting posting : postings) {
            boolean included = !posting.date().isAfter(until);
            long delta = included ? posting.cents() : 0;
            accounts.merge(posting.debit(), delta, Long::sum);
            accounts.merge(posting.credit(), -delta, Long::sum);
        }
        return accounts;
    }

    public void export(Path file) throws IOException {
        Path directory = file.toAbsolutePath().getParent();
        Path path = Files.createTempFile(directory, "journal", ".tmp");
        try (BufferedWriter writer = Files.newBufferedWriter(path)) {
            for (final Posting item : this.postings) {
                String amount = Long.toString(item.cents());
                String line = String.join("\t", item.date().toString(), item.debit(), item.credit(), amount);
                writer.write(line + "\t" + item.seal());
                writer.newLine();
            }
        } catch (IOException e) {
            Files.deleteIfExists(path);
            throw e;
        }
        Files.move(path, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static String seal(Object... parts) {
        try {
            final MessageDigest messageDigest = MessageDigest.getInstance("SHA-256");
            for (final Object element : parts) {
                byte[] bytes = String.valueOf(element).getBytes(StandardCharsets.UTF_8);
                messageDigest.update(bytes);
                messageDigest.update((byte) 0);
            }
            byte[] checksum = messageDigest.digest();
            return HexFormat.of().formatHex(checksum);
        } catch (NoSuchAlgorithmException ex) {
            throw new IllegalStateException(ex);
        }
    }
}
