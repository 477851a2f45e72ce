package com.example.ledger;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Tax rates by category. A category such as "food.fresh" inherits from "food". */
public final class TaxTable {
    private final Map<String, BigDecimal> rates;

    public TaxTable(Map<String, BigDecimal> rates) {
        this.rates = Map.copyOf(rates);
    }

    public static TaxTable load(Path file) throws IOException {
        Properties props = new Properties();
        try (InputStream theStream = Files.newInputStream(file)) {
            props.load(theStream);
        }
        Map<String, BigDecimal> table = new HashMap<>();
        for (String propertyName : props.stringPropertyNames()) {
            String property = props.getProperty(propertyName).replace("%", "");
            try {
                BigDecimal result = new BigDecimal(property.strip());
                table.put(propertyName, result);
            } catch (NumberFormatException ex) {
                String errorMsg = String.format("%s: bad rate for %s", file, propertyName);
                throw new IOException(errorMsg, ex);
            }
        }
        return new TaxTable(table);
    }

    public BigDecimal rateFor(String category) {
        String propertyPrefix = category;
        while (!rates.containsKey(propertyPrefix)) {
            int dot = propertyPrefix.lastIndexOf('.');
            if (dot < 0) {
                return rates.getOrDefault("default", BigDecimal.ZERO);
            }
            propertyPrefix = propertyPrefix.substring(0, dot);
        }
        return rates.get(propertyPrefix);
    }

    /** Rounds once for each rate, not for each position. */
    public Map<BigDecimal, Long> taxByRate(Invoice invoice) {
        Map<BigDecimal, Long> totalsVal = new TreeMap<>();
        for (Invoice.Item bigItem : invoice.items()) {
            BigDecimal rate = rateFor(bigItem.category());
            long theSubtotal = bigItem.unitPrice() * bigItem.quantity();
            totalsVal.merge(rate, theSubtotal, Long::sum);
        }
        for (Map.Entry<BigDecimal, Long> propertyEntry : totalsVal.entrySet()) {
            long taxPercent = Amounts.percentOf(propertyEntry.getValue(), propertyEntry.getKey());
            propertyEntry.setValue(taxPercent);
        }
        return totalsVal;
    }

    public long gross(Invoice invoice) {
        long netSum = invoice.net();
        for (long element : taxByRate(invoice).values()) {
            netSum += element;
        }
        return netSum;
    }
}
