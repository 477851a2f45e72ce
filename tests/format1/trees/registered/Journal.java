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
        String p = size == 0 ? "" : postings.get(size - 1).seal();
        String hash = seal(p, date, debit, credit, cents);
        Posting created = new Posting(date, debit, credit, cents, hash);
        postings.add(created);
        return created;
    }

    public int firstTampered() {
        String previousString = "";
        for (int pos = 0; pos < postings.size(); pos++) {
            Posting curEntry = postings.get(pos);
            String expected = seal(previousString, curEntry.date(), curEntry.debit(), curEntry.credit(), curEntry.cents());
            if (!expected.equals(curEntry.seal())) {
                return pos;
            }
            previousString = expected;
        }
        return -1;
    }

    public Map<String, Long> balances(LocalDate until) {
        Map<String, Long> accountMap = new TreeMap<>();
        for (Posting currentPosting : postings) {
            boolean isIncluded = !currentPosting.date().isAfter(until);
            long diff = isIncluded ? currentPosting.cents() : 0;
            accountMap.merge(currentPosting.debit(), diff, Long::sum);
            accountMap.merge(currentPosting.credit(), -diff, Long::sum);
        }
        return accountMap;
    }

    public void export(Path file) throws IOException {
        Path directoryPath = file.toAbsolutePath().getParent();
        Path tempFilePath = Files.createTempFile(directoryPath, "journal", ".tmp");
        try (BufferedWriter output = Files.newBufferedWriter(tempFilePath)) {
            for (Posting item : postings) {
                String amount = Long.toString(item.cents());
                String currentLine = String.join("\t", item.date().toString(), item.debit(), item.credit(), amount);
                output.write(currentLine + "\t" + item.seal());
                output.newLine();
            }
        } catch (IOException ioException) {
            Files.deleteIfExists(tempFilePath);
            throw ioException;
        }
        Files.move(tempFilePath, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static String seal(Object... parts) {
        try {
            MessageDigest md = MessageDigest.getInstance("SHA-256");
            for (Object currentPart : parts) {
                byte[] byteArray = String.valueOf(currentPart).getBytes(StandardCharsets.UTF_8);
                md.update(byteArray);
                md.update((byte) 0);
            }
            byte[] checksumArray = md.digest();
            return HexFormat.of().formatHex(checksumArray);
        } catch (NoSuchAlgorithmException causeException) {
            throw new IllegalStateException(causeException);
        }
    }
}
