// Reads jobs as JSON from standard input, and prints what i18next or intl-messageformat makes of each.
import { readFileSync } from "node:fs";
import i18next from "i18next";
import { IntlMessageFormat } from "intl-messageformat";

async function withI18next({ locale, catalog, key, values }) {
  const instance = i18next.createInstance();
  await instance.init({ lng: locale, fallbackLng: false, resources: { [locale]: { translation: catalog } } });
  return instance.t(key, values);
}

function withIcu({ locale, message, values }) {
  const bold = (chunks) => `[${chunks.join("")}]`;
  return new IntlMessageFormat(message, `${locale}-u-nu-latn`).format({ b: bold, ...values });
}

const results = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  try {
    results.push(job.catalog ? await withI18next(job) : withIcu(job));
  } catch (error) {
    results.push({ error: error.message });
  }
}
console.log(JSON.stringify(results));
