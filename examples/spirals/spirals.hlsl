// A sphere that is peeled into four spiral bands: gold outside, and red within.

cbuffer Scene : register(b0) {
  float4 right, up, toward; // The viewer's axes
  float4 light;             // Toward the lamp, in those axes
}

struct Point {
  float4 position : SV_Position;
  float3 normal : NORMAL;
  float2 place : TEXCOORD;
};

// A place is a longitude and a latitude.
Point vertex(float2 place : POSITION) {
  float3 spot = float3(cos(place.x) * cos(place.y), sin(place.y), sin(place.x) * cos(place.y));
  Point result;
  result.normal = float3(dot(right.xyz, spot), dot(up.xyz, spot), dot(toward.xyz, spot));
  result.position = float4(result.normal * float3(0.9, -0.9, -0.4) + float3(0, 0, 0.5), 1);
  result.place = place;
  return result;
}

float4 pixel(Point at) : SV_Target {
  float turns = at.place.x * (4 / 6.2831853) + at.place.y * 2.5;
  clip(frac(turns) - 0.5);

  float3 normal = normalize(at.normal);
  bool is_outside = normal.z > 0;
  float facing = dot(is_outside ? normal : -normal, light.xyz);
  float3 paint = is_outside ? float3(1, 0.75, 0.2) : float3(0.7, 0.12, 0.1);
  float shine = is_outside ? pow(saturate(2 * facing * normal.z - light.z), 24.0) : 0;
  return float4(paint * (0.3 + 0.7 * saturate(facing)) + 0.5 * shine, 1);
}
