export * as d3 from "../../third_party/d3/d3.min.js";
