// @ts-expect-error: the bundle ships without types.
import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";

// The validator's badge would be fetched from another site.
SwaggerUI({ url: "openapi.json", dom_id: "#explorer", validatorUrl: null, tryItOutEnabled: true });
